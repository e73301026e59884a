// Prometheus's text format.

/** Labels come from fixed lists and the program's own names. This bound holds even if one day they do not. */
const SERIES_MAX = 2000;

type Labels = Readonly<Record<string, string | number>>;

export interface Counter {
  add(labels: Labels): void;
  render(): string;
}

export interface Histogram {
  observe(labels: Labels, value: number): void;
  render(): string;
}

const escaped = (value: string | number): string => String(value).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n');

function labelText(labels: Labels): string {
  const pairs = Object.entries(labels).map(([name, value]) => `${name}="${escaped(value)}"`);
  return pairs.length > 0 ? `{${pairs.join(',')}}` : '';
}

const family = (name: string, type: string, help: string, samples: readonly string[]): string =>
  [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples, ''].join('\n');

export const gauges = (name: string, help: string, series: readonly (readonly [number, Labels])[]): string =>
  family(
    name,
    'gauge',
    help,
    series.map(([value, labels]) => `${name}${labelText(labels)} ${value}`),
  );

export const gauge = (name: string, help: string, value: number, labels: Labels = {}): string =>
  gauges(name, help, [[value, labels]]);

export function counter(name: string, help: string): Counter {
  const series = new Map<string, number>();
  return {
    add(labels) {
      const own = labelText(labels);
      const key = series.has(own) || series.size < SERIES_MAX ? own : labelText({ overflow: 'true' });
      series.set(key, (series.get(key) ?? 0) + 1);
    },
    render: () =>
      family(
        name,
        'counter',
        help,
        [...series].map(([labels, count]) => `${name}${labels} ${count}`),
      ),
  };
}

/** Its labels must come from a fixed list. */
export function histogram(name: string, help: string, bounds: readonly number[]): Histogram {
  const series = new Map<string, { readonly labels: Labels; readonly within: number[]; count: number; sum: number }>();
  return {
    observe(labels, value) {
      const key = labelText(labels);
      const each = series.get(key) ?? { labels, within: bounds.map(() => 0), count: 0, sum: 0 };
      series.set(key, each);
      for (const [at, bound] of bounds.entries()) if (value <= bound) each.within[at]++;
      each.count++;
      each.sum += value;
    },
    render() {
      const samples = [...series].flatMap(([key, { labels, within, count, sum }]) => [
        ...bounds.map((le, at) => `${name}_bucket${labelText({ ...labels, le })} ${within[at]}`),
        `${name}_bucket${labelText({ ...labels, le: '+Inf' })} ${count}`,
        `${name}_sum${key} ${sum}`,
        `${name}_count${key} ${count}`,
      ]);
      return family(name, 'histogram', help, samples);
    },
  };
}
