// The runtime's rows. Every commit is durable, and each side has a process and a store of its own.
import { execute, type Measurement, poly, type Row } from './measure.ts';
import { type Dialect, inPlace, inTurns, job, type Place, perSecond } from './run-places.ts';

const DBOS = '@dbos-inc/dbos-sdk@5.3.0';
const SIZES = [100_000, 1_000_000];

const COUNTER = `module bench
service machine Counter {
  state { total: 0..999 = 0 }
  action Add(n: 1..3)
  on Add(n) { total' = (total + n) % 1000 }
}`;

function counter({ fresh }: Place): [project: string, store: string] {
  const [project, store] = fresh({ 'counter.poly': COUNTER });
  execute(poly('admit', project, '--dev'));
  return [project, store];
}

function stepRate(dialect: Dialect): Promise<Measurement> {
  return inPlace(dialect, async (place) => {
    const { folder, fresh } = place;
    if (dialect === 'postgres')
      execute(['npm', 'install', '--ignore-scripts', '--prefer-offline', '--prefix', folder, DBOS]);
    const [name, peerJob] = dialect === 'postgres' ? ['DBOS', 'dbos'] : ['bare', 'sqlite'];
    const [ours, peer] = await inTurns(3, [
      () => job('poly', ...counter(place)),
      () => job(peerJob, folder, fresh({})[1]),
    ]);
    return { ours: perSecond(ours), peer: `${name} ${perSecond(peer)}`, figure: ours / peer };
  });
}

/** Filling the stores takes minutes, so the two rows of a dialect share them. */
function growthRows(dialect: Dialect): Row[] {
  let measured: Promise<Measurement[]> | undefined;
  const measureBoth = (): Promise<Measurement[]> =>
    inPlace(dialect, async (place) => {
      const stores = SIZES.map((size) => [...counter(place), String(size)]);
      for (const store of stores) await job('fill', ...store);
      async function compare(name: string, rounds: number): Promise<Measurement> {
        const [small, large] = await inTurns(
          rounds,
          stores.map((store) => () => job(name, ...store)),
        );
        const ms = (time: number): string => `${(time * 1000).toPrecision(3)} ms`;
        return { ours: `1,000,000: ${ms(large)}`, peer: `100,000: ${ms(small)}`, figure: large / small };
      }
      return [await compare('step', 5), await compare('start', 9)];
    });
  return ['step', 'start'].map((name, at) => ({
    name: `${dialect}-${name}`,
    unit: '×',
    goal: 1.5,
    async measure() {
      measured ??= measureBoth();
      return (await measured)[at];
    },
  }));
}

export const RUN_ROWS: readonly Row[] = [
  { name: 'postgres-rate', unit: '×', goal: 2, isFloor: true, measure: () => stepRate('postgres') },
  { name: 'sqlite-rate', unit: '×', goal: 1, isFloor: true, measure: () => stepRate('sqlite') },
  ...growthRows('sqlite'),
  ...growthRows('postgres'),
];
