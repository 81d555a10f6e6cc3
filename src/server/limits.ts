// What a request may hold. docs/server.md lists these.
export const bodyLimitMiB = 4;
/** A real body is four levels deep. */
export const deepestNesting = 32;
/** Alertmanager's and Grafana's bodies reach the size limit first. */
export const mostAlerts = 10_000;
export const signatureAgeSeconds = 300;
export const largestPage = 200;
