import { highestNumber, placeholder } from '../../evidence/redact/placeholders.ts';

const PLACEHOLDER = /\[redacted-(\d{1,9})\]/g;

/** A report numbers its secrets from 1, and so does the gate that tools read through. A brief's start above this. */
const BRIEF_BASE = 900_000;

export function mapPlaceholders(text: string, rename: (number: number) => number): string {
  return text.replace(PLACEHOLDER, (_, number: string) => placeholder(rename(Number(number))));
}

/** A part of a report, with numbers that a model cannot confuse with those in tool results. */
export function inBriefNumbers<T>(value: T): T {
  return JSON.parse(mapPlaceholders(JSON.stringify(value), (number) => number + BRIEF_BASE));
}

export function inReportNumber(number: number): number {
  return number > BRIEF_BASE ? number - BRIEF_BASE : number;
}

/** Hands out numbers that `taken` does not use: the same one for the same number of the same numbering. */
export function freshNumbers(taken: unknown): (numbering: string, number: number) => number {
  const highest = highestNumber(JSON.stringify(taken));
  const given = new Map<string, number>();
  return (numbering, number) => {
    const key = `${numbering} ${number}`;
    const fresh = given.get(key) ?? highest + given.size + 1;
    given.set(key, fresh);
    return fresh;
  };
}
