import { it } from 'vitest';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { PAGES, TUTORIAL } from './manual.ts';
import { SHELL_PROGRAMS } from './reader.ts';
import { SCENES } from './scenes/index.ts';
import { commandsToRun, examplesOf, playScene } from './stage.ts';

/** Other tests read these whole. */
const OWN_TESTS = [TUTORIAL.page, 'docs/diagnostics.md'];

// A page with no scene is played too, in an empty folder, as soon as it has a command or an example.
const hasWork = (page) => SCENES[page] || commandsToRun(page).length + examplesOf(page).length > 0;

for (const page of new Set([...PAGES.filter(hasWork), ...Object.keys(SCENES)])) {
  if (OWN_TESTS.includes(page)) continue;
  const { needs = [], isLong = false } = SCENES[page] ?? {};
  if (isLong && !process.env.POLY_SOAK) it.skip(`${page} is left to the soak`);
  else
    describeWith([...SHELL_PROGRAMS, ...needs], `the reader of ${page}`, () => {
      it(`${page} goes as it says`, { timeout: isLong ? 900_000 : 120_000 }, () => playScene(page, SCENES[page]));
    });
}
