const months = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const numeric = /^(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)\b/;
const dayMs = 86_400_000;
/** The day that a spreadsheet numbers 25569 is 1970-01-01. */
const spreadsheetEpoch = 25_569;

type Order = 'day-first' | 'month-first';

/** What the dates of one file prove about 01/02/2026. */
export function orderOf(dates: readonly string[]): Order | undefined {
  const parts = dates.map((date) => numeric.exec(date));
  const [dayFirst, monthFirst] = [1, 3].map((at) => parts.some((part) => Number(part?.[at]) > 12));
  if (dayFirst === monthFirst) return undefined;
  return dayFirst ? 'day-first' : 'month-first';
}

function dayOf(text: string, order: Order | undefined): number[] {
  const iso = /^(\d{4})[/.-](\d{1,2})[/.-](\d{1,2})|^(\d{4})(\d\d)(\d\d)(?!\d)/.exec(text);
  if (iso) return iso.slice(1).filter(Boolean).map(Number);
  const [, a, mark, b, y] = numeric.exec(text) ?? [];
  if (y) {
    const [first, second, year] = [Number(a), Number(b), Number(y.padStart(4, '20'))];
    if (mark === '.' || first > 12 || first === second) return [year, second, first];
    if (second > 12 || order === 'month-first') return [year, first, second];
    return order ? [year, second, first] : [];
  }
  const month = months.findIndex((name) => text.toLowerCase().includes(name)) + 1;
  const [, day, year] = /\b(\d{1,2})(?!\d)\D{1,14}(\d{4}|\d\d)\b/.exec(text) ?? [];
  return month && year ? [Number(year.padStart(4, '20')), month, Number(day)] : [];
}

/** Undefined if it is no date, or could be either of two. Only an ISO or Unix time keeps its time of day. */
export function timeOf(typed: string, order: Order | undefined): number | undefined {
  const text = typed.slice(0, 60).replace(/^'/, '');
  if (/^\d{5}([.,]\d+)?$/.test(text)) return (Number.parseInt(text, 10) - spreadsheetEpoch) * dayMs;
  if (/^\d{10}(\d{3}|\.\d+)?$/.test(text)) return Math.round(Number(text) * (/^\d{13}/.test(text) ? 1 : 1000));
  const [year, month = 0, day] = dayOf(text, order);
  const midnight = new Date(Date.UTC(year ?? Number.NaN, month - 1, day));
  if (midnight.getUTCMonth() !== month - 1) return undefined;
  const [, date, time, zone = 'Z'] = /^(\d{4}-\d\d-\d\d)[T ](\d\d:[\d:.]+) ?(Z|[+-]\d\d:?\d\d)?/.exec(text) ?? [];
  return (time && Date.parse(`${date}T${time}${zone}`)) || midnight.getTime();
}
