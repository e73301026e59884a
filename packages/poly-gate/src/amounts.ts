// Amounts are decimal text, and their arithmetic is exact.

const placesOf = (amount: string): number => amount.split('.')[1]?.length ?? 0;

function scaled(amount: string, places: number): bigint {
  const [whole, fraction = ''] = amount.split('.');
  return BigInt(whole + fraction.padEnd(places, '0'));
}

export function sum(a: string, b: string): string {
  const places = Math.max(placesOf(a), placesOf(b));
  const total = scaled(a, places) + scaled(b, places);
  if (places === 0) return String(total);
  const digits = String(total < 0n ? -total : total).padStart(places + 1, '0');
  const text = `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, '');
  return total < 0n ? `-${text}` : text;
}

export const isNegative = (amount: string): boolean => scaled(amount, placesOf(amount)) < 0n;

export const difference = (a: string, b: string): string => sum(a, b.startsWith('-') ? b.slice(1) : `-${b}`);

export const exceeds = (a: string, b: string): boolean => isNegative(difference(b, a));
