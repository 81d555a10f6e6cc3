import type { Embedder } from '../../domain/vectors.ts';

const unrelated = [
  'The wiki shows a blank page, because a stylesheet is missing.',
  'A switch in the second rack lost power during maintenance.',
  'The nightly report job counted some invoices twice.',
  'Container transcoder exits, as a codec licence is invalid.',
  'A firewall rule kept the office from reaching the mail server.',
  'The mobile API returns dates in the wrong format.',
];

/** A little above what all-MiniLM-L6-v2 gives those. Recall's floors were tuned with that model. */
const usualBaseline = 0.15;

/**
 * Some models put any two texts at 0.7 or more, and a fixed floor would then recall everything. This yields what
 * stretches such a model's cosines so that unrelated texts lie at the usual level, and equal ones still at 1.
 */
export async function scaleOf(embedder: Embedder, signal: AbortSignal): Promise<(cosine: number) => number> {
  const vectors = (await embedder.embed(unrelated, signal)).filter((vector) => vector !== undefined);
  const cosines = vectors.flatMap((one, at) =>
    vectors.slice(at + 1).map((other) => one.reduce((sum, value, n) => sum + value * (other[n] ?? 0), 0)),
  );
  const baseline = cosines.reduce((sum, cosine) => sum + cosine, 0) / cosines.length;
  if (baseline > 0.99) throw new Error('The embedding model gives every text the same vector. Check its name.');
  if (!(baseline > usualBaseline)) return (cosine) => cosine;
  return (cosine) => 1 - ((1 - cosine) * (1 - usualBaseline)) / (1 - baseline);
}
