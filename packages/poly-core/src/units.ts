export const DURATION_UNITS_MS: ReadonlyMap<string, number> = new Map([
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
  ['ms', 1],
]);

/** The longest wait between two attempts. The check counts on it, and the runtime keeps to it. */
export const BACKOFF_MAX_MS = 3_600_000;

/** In the largest unit that divides it, as a program would write it. */
export function showDuration(ms: number): string {
  const [unit, unitMs] = [...DURATION_UNITS_MS].find(([, size]) => ms >= size && ms % size === 0) ?? ['ms', 1];
  return `${ms / unitMs}${unit}`;
}

/** With commas. `toLocaleString` would cost milliseconds of start-up. */
export function showNumber(value: number | bigint): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function showCount(count: number, noun: string, plural = `${noun}s`): string {
  return `${showNumber(count)} ${count === 1 ? noun : plural}`;
}
