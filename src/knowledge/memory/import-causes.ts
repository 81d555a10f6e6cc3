/** A clause that says that nobody knows. */
const unknown = [
  /^(?:the )?(?:root )?(?:cause )?(?:is |was |remains )?(?:still |currently )?(?:unknown|unclear|undetermined|inconclusive)\b(?! (?:host|field|flag|authority|ca|column|option|key|user|database|command)\b)/,
  /^(?:tbd|tba|tbc|todo|wip|n a|na|none|null|nil|undefined|other|misc|no idea|not sure|not applicable|pending|ongoing|placeholder|test|x+)$/,
  /^(?:tbd|todo|lorem ipsum|to be (?:determined|confirmed|decided|filled|added|written|investigated))\b/,
  /^(?:still |under |pending |needs? (?:more |further )?)?investigati(?:ng|on)\b/,
  /^(?:see|same as|duplicate of|as) (?:above|below|before|the |ticket|slack|thread|\S*\d)/,
  /^(?:describe|explain|fill in|what (?:was|is|caused))\b/,
  /^(?:no|not) (?:\w+ ){0,3}(?:cause|issues?|problems?|action)(?: \w+){0,2}$|^not (?:yet )?(?:known|found|determined|identified)\b/,
  /\b(?:cause|reason) (?:\w+ ){0,2}(?:unknown|unclear|(?:not|never) (?:\w+ ){0,2}(?:known|found|determined|identified))\b/,
  /\b(?:could ?n[o ]?t|unable to|can ?not|did ?n[o ]?t) (?:determine|identify|reproduce|find (?:the|a|any) (?:root )?cause)\b/,
];

/** A clause that says only that it ended. */
const ended = [
  /\b(?:cleared|resolved|recovered|healed|fixed|stopped|went away) (?:up )?(?:by itself|itself|on its own|automatically|spontaneously|without (?:any )?(?:action|intervention))\b/,
  /\b(?:self|auto) ?(?:resolved|healed|recovered|cleared)\b|\bwent away\b|\bno longer firing\b/,
  /^(?:it |the )?(?:alert |issue |incident )?(?:was |is |has )?(?:resolved|fixed|closed|done|cleared|recovered|restarted|ok)$/,
  /^(?:a )?(?:transient|temporary|flaky|flapping|false (?:alarm|positive)|blip|glitch)(?: (?:issue|error|blip|glitch|alert|problem))?$/,
];

/** An agent or a person saying what they do, and not what they found. */
const narration = [
  /^(?:(?:ok|okay|now|first|next|then|so) )*(?:let me|let s|lets|(?:i|we) (?:will|ll|need to|should|am going to|m going to|am checking|m checking|are looking))\b/,
  /^(?:i |we )?(?:checking|checked|looking|looked|fetching|querying|analy[sz]ing|gathering) (?:at|into|the|for|pods?|logs|events|metrics)\b/,
  /^(?:ok|okay|now|first|next|sure|here is what i found)$/,
];

const toolCall =
  /<\/?(?:tool_call|tool_use|function_calls?|invoke)\b|<function=|<\|\w{1,30}\|>|\[TOOL_CALLS\]|"(?:tool_calls|arguments|function_call|tool_name)"\s*:|^\s*(?:```\w*\s*)?(?:\{\s*"|\[\s*\{|\w+\(\s*(?:\{|\w+=))|^(?:Action|Action Input):/i;

const kinds = [
  { patterns: narration, reason: 'its cause is narration, not a conclusion' },
  { patterns: ended, reason: 'its cause says only that it ended' },
  { patterns: unknown, reason: 'its cause is a placeholder' },
];

function clausesOf(text: string): string[] {
  return text
    .slice(0, 4000)
    .toLowerCase()
    .replace(/\[redacted[^\]]{0,20}\]|https?:\/\/\S+|^<[^<>]*>$|^\{\{[^{}]*\}\}$/g, ' ')
    .split(/[.,;:!?](?:\s|$)|\n| [-–—] | (?:and|but|because|after|once|when) /)
    .map((clause) => clause.replace(/[^\p{L}\p{N}]+/gu, ' ').trim())
    .filter((clause) => /\p{L}/u.test(clause));
}

/** Why the text holds no cause, or undefined if it does. One clause of substance among empty ones is enough. */
export function whyNoCause(text: string): string | undefined {
  if (!text.trim()) return 'it names no cause';
  if (toolCall.test(text.slice(0, 4000).trim())) return 'its cause is the raw text of a tool call';
  const clauses = clausesOf(text).map((clause) => ({
    words: clause.split(' ').length,
    kind: kinds.find(({ patterns }) => patterns.some((pattern) => pattern.test(clause))),
  }));
  const empty = clauses.find(({ kind }) => kind)?.kind;
  if (clauses.some(({ words, kind }) => !kind && words >= (empty ? 4 : 1))) return undefined;
  return empty?.reason ?? 'its cause is a placeholder';
}
