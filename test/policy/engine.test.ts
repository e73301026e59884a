import { setFlagsFromString } from 'node:v8';
import { loadEngine } from '@poly-lang/pins/engine';
import { expect, it } from 'vitest';

it('the process outlives a deoptimization in the middle of a call to Cedar', async () => {
  const cedar = await loadEngine('cedar');
  setFlagsFromString('--allow-natives-syntax');
  const trial = new Function(
    'cedar',
    `let isArmed = false;
    const policies = { toJSON() { if (isArmed) %DeoptimizeFunction(ask); return {}; } };
    function ask() { return cedar.checkParsePolicySet(policies).type; }
    %PrepareFunctionForOptimization(ask);
    %PrepareFunctionForOptimization(cedar.checkParsePolicySet);
    for (let round = 0; round < 50; round++) ask();
    %OptimizeFunctionOnNextCall(ask);
    ask();
    isArmed = true;
    return ask();`,
  );
  expect(trial(cedar)).toBe('success');
});
