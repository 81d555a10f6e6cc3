import type { Store, Transaction } from '../domain/work.ts';

/**
 * The same store, in which `listen` wraps each transaction to note news. `tell` gets them once it is committed, and
 * never those of an attempt that was rolled back.
 */
export function tellingAfterCommit<News>(
  store: Store,
  listen: (tx: Transaction, news: News[]) => Transaction,
  tell: (news: News[]) => void,
): Store {
  return {
    ...store,
    async transact(work) {
      let news: News[] = [];
      const result = await store.transact((tx) => {
        news = [];
        return work(listen(tx, news));
      });
      if (news.length > 0) tell(news);
      return result;
    },
  };
}
