import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const typingPauseMs = 200;

/** The text of a search box, which follows `searched`. `search` gets it, trimmed, when the typing pauses. */
export function useTyping(searched: string, search: (words: string) => void): [string, (value: string) => void] {
  const [text, setText] = useState(searched);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);
  useLayoutEffect(() => setText((typed) => (typed.trim() === searched ? typed : searched)), [searched]);
  useLayoutEffect(() => () => clearTimeout(timer.current), []);

  function type(value: string): void {
    setText(value);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => search(value.trim()), typingPauseMs);
  }

  return [text, type];
}
