import { z } from 'zod';
import { severities } from '../../../domain/report.ts';
import { defaultIgnored } from '../defaults.ts';
import { duration, lowerCase, mapping, positiveDuration } from '../values.ts';

const labels = z
  .record(z.string(), z.string())
  .refine((entry) => Object.keys(entry).length > 0, 'has no labels, so it would ignore every alert.');

export const alertsSection = mapping({
  ignore: z.array(labels).default(defaultIgnored).describe('Alerts that have all labels of one entry are ignored.'),
  minSeverity: z.preprocess(lowerCase, z.enum(severities)).default('info').describe('Milder alerts are ignored.'),
  wait: duration.prefault('0s').describe('How long to wait before investigating an alert that is not critical.'),
  reopenWithin: duration.prefault('1h').describe('An alert that fires again this soon reopens its incident.'),
  expireAfter: positiveDuration.prefault('24h').describe('An alert ends after this long with no word from its sender.'),
});
