import { builtInKinds, matchKind } from '../domain/kinds.ts';

/** A word of a question that may be a name. */
export interface Mention {
  name: string;
  /** As typed, so not always a kind. */
  kind?: string;
  namespace?: string;
  /** It stands where a namespace would: `in shop`. */
  place?: boolean;
  /** It can only be a name, so it is worth saying that nothing has it. */
  sure?: boolean;
}

const commonWords = new Set(
  `a an the this that these those my our your its it they them there here we i you is are was were be been has have had
  do does did why what which who when where how in on of to for from with and or but not no so still now again also keep
  keeps anything something everything nothing all any some each every one cluster namespace ns app always currently
  really constantly suddenly`.split(/\s+/),
);
const troubles = /^(failing|crashing|crashlooping|crash-looping|restarting|down|broken|pending|unhealthy|stuck)$/;

function isKind(word: string): boolean {
  return !commonWords.has(word) && matchKind(word, builtInKinds) !== undefined;
}

function slashed(word: string): Mention[] {
  const [name = '', kind = '', namespace, more] = word.split('/').reverse();
  if (more !== undefined || !name || !kind || kind === 'no') return [];
  if (matchKind(kind, builtInKinds)?.kind === 'Namespace') return [{ name, place: true, sure: true }];
  return [{ kind, name, sure: true, ...(namespace && { namespace }) }];
}

function spaced(name: string, [twoBefore = '', before = '']: (string | undefined)[], after = ''): Mention[] {
  if (commonWords.has(name) || troubles.test(name)) return [];
  const nameLike = /^[a-z].*[-\d]/.test(name);
  if (['namespace', 'ns', '-n'].includes(before)) {
    return [
      {
        name,
        place: true,
        sure: nameLike || before === '-n' || (!['this', 'the', 'my', 'which'].includes(twoBefore) && !after),
      },
    ];
  }
  if (before === 'in' || after === 'namespace') return [{ name, place: true }];
  if (isKind(before) && !before.endsWith('s')) {
    return [{ kind: before, name, sure: nameLike || (twoBefore === 'is' && troubles.test(after)) }, { name }];
  }
  return [{ name, sure: before === 'is' && troubles.test(after) && !isKind(name) }];
}

/** Every word that could be a name, with what the words around it say about it. Real names decide afterwards. */
export function mentionsIn(question: string): Mention[] {
  const text = question.toLowerCase().replace(/\bhttps?:\/\/\S+|['’]s\b/g, ' ');
  const words = [...text.matchAll(/(?<=^|\s)-n(?=\s)|[a-z0-9](?:[a-z0-9./-]*[a-z0-9])?/g)].map(([word]) => word);
  return words.flatMap((word, at) => {
    if (word === '-n') return [];
    return word.includes('/') ? slashed(word) : spaced(word, [words[at - 2], words[at - 1]], words[at + 1]);
  });
}
