import type { TaskKind } from '../../domain/tasks.ts';

const pull = '(?:prs?|mrs?|pull[ -]requests?|merge[ -]requests?)';
const raise = '(?:open|create|raise|make|send|submit|draft|prepare|file|put up)';
const politeness =
  /^(?:(?:@\S+|lookout|hey|hi|ok|okay|please|kindly|also|now|just|then|and|go ahead and|let's|lets|(?:can|could|would|will) you|(?:i|we)(?:'d| would)? (?:like|want|need) you to)\s+)+/;
const asksForPull = new RegExp(
  [
    `^${raise} (?:me |us )?(?:(?:an?|one|the|new|draft|small|separate|github|gitlab) )*${pull}(?![\\w/-])(?! (?:#?\\d|is\\b|are\\b|was\\b|list\\b|summary\\b|report\\b|review\\b))`,
    `^(?:i|we)(?:'d| would)? (?:like|want|need) an? ${pull}(?![\\w/-])`,
    `^(?:fix|change|set|bump|raise|lower|increase|decrease|update|upgrade|add|remove|revert|scale|propose) .* (?:in|with|via|through|as) an? ${pull}$`,
  ].join('|'),
);
const declinesPull = new RegExp(
  `\\b(?:don'?t|do not|never|not|no|without|avoid|instead of|rather than)\\b(?: \\S+){0,4} ${pull}\\b|\\b(?:don'?t|do not|never) (?:change|touch|open|create) (?:anything|it|one)\\b|\\b(?:not yet|dry[ -]run|never ?mind)\\b`,
);
const asksForAudit =
  /^(?:audit\b(?![-/]| (?:logs?|logging|policy|trail|events?|is|was|says?|said|failed|fails)\b)|(?:run|do|start|perform|(?:i|we)(?:'d| would)? (?:like|want|need)) (?:(?:an?|the|another|full|new|quick|security|fleet) )*audit\b(?![-/]| logs?\b))/;
const wonders =
  /^(?:why|how|what|when|where|which|who|whether|should|shall|is|are|was|were|does|did|has|have|(?:do|can|could|would|will) (?:i|we|you|it|they))\b/;
const supposes = /^(?:if|unless|when|once|before|after|maybe|perhaps)\b/;

function plain(request: string): string {
  return request
    .toLowerCase()
    .replaceAll('’', "'")
    .replace(/```[\s\S]*?```|`[^`]*`|"[^"]*"|“[^”]*”|^>.*$/gm, ' quoted ');
}

function bare(clause: string): string {
  return clause
    .trim()
    .replace(/\s+/g, ' ')
    .replace(politeness, '')
    .replace(/ please$/, '');
}

/** The clauses that tell Lookout to do something. One inside a question, a condition or a quotation does not. */
function ordersIn(text: string): string[] {
  return [...text.matchAll(/((?:[^.?!;\n]|\.(?=\S))+)(\??)/g)].flatMap(([, sentence = '', mark]) => {
    const whole = bare(sentence.replace(/[,:]/g, ' '));
    const addressed = /\b(?:(?:can|could|would|will) you|please)\b/.test(sentence);
    if (wonders.test(whole) || supposes.test(whole) || (mark && !addressed)) return [];
    if (/\b(?:whether|how to|how (?:do|can) (?:i|we)|says?|said|should)\b/.test(whole)) return [whole];
    return [whole, ...sentence.split(/[,:]| - | and | then /).map(bare)];
  });
}

/** What the words plainly ask for. In doubt it is a question, which changes nothing. */
export function kindOf(request: string): Exclude<TaskKind, 'agent'> {
  const text = plain(request);
  const orders = ordersIn(text);
  if (!declinesPull.test(text) && orders.some((order) => asksForPull.test(order))) return 'change';
  return orders.some((order) => asksForAudit.test(order)) ? 'audit' : 'question';
}
