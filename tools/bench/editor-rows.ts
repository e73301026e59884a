import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startEditor } from './lsp-client.ts';
import { BARE_NODE, execute, type Measurement, median, type Row, seconds } from './measure.ts';

const [LINES_MIN, ROUNDS, PAUSE_MS] = [1000, 41, 50];
const uri = 'untitled:long.poly';

/** A seed's machine, again and again under new names. Comments and blank lines do not count as lines. */
function longProgram(): string[] {
  const lines = readFileSync('seeds/refund/refund.poly', 'utf8')
    .split('\n')
    .filter((line) => !/^\s*(\/\/|$)/.test(line));
  const machine = lines.splice(lines.findIndex((line) => /^(service )?machine /.test(line)));
  for (let copy = 0; lines.length < LINES_MIN; copy++)
    lines.push(...machine.map((line) => line.replace(/machine \w+/, `$&${copy}`)));
  return lines;
}

/** From sending a keystroke that makes a name unknown to reading the error. The program is mended after each. */
async function staticError(): Promise<Measurement> {
  const lines = longProgram();
  const line = lines.findLastIndex((each) => /^\s*\w+' = /.test(each));
  const start = { line, character: lines[line].indexOf("'") };
  const { connection, diagnostics, quit } = await startEditor();
  let version = 1;
  async function type(text: string, removed: number, codes: string): Promise<void> {
    const contentChanges = [{ range: { start, end: { line, character: start.character + removed } }, text }];
    void connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version: ++version },
      contentChanges,
    });
    const shown = await diagnostics(uri, (params) => params.version === version);
    const found = shown.diagnostics.map(({ code }) => code).join();
    if (found !== codes) throw new Error(`The editor showed [${found}], and not [${codes}].`);
  }
  const [ours, peer]: number[][] = [[], []];
  try {
    await connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, version, languageId: 'poly', text: lines.join('\n') },
    });
    await connection.sendRequest('textDocument/codeLens', { textDocument: { uri } });
    for (let round = 0; round < ROUNDS; round++) {
      for (const [times, job] of [
        [ours, () => type('x', 0, 'PL1001')],
        [peer, () => execute(BARE_NODE)],
      ] as const) {
        await sleep(PAUSE_MS);
        const began = performance.now();
        await job();
        times.push((performance.now() - began) / 1000);
      }
      await type('', 1, '');
    }
  } finally {
    await quit();
  }
  return {
    ours: seconds(median(ours)),
    peer: `node -e 0 ${seconds(median(peer))}`,
    figure: median(ours) / median(peer),
  };
}

export const EDITOR_ROWS: readonly Row[] = [{ name: 'editor-error', unit: '×', goal: 1, measure: staticError }];
