/** An error that means the same thing whichever program reports it. */
export interface Signature {
  cause: string;
  says: RegExp;
  meaning: string;
  fix: string;
  /** The template fields that bring it about. */
  fields: RegExp;
}

/** In order: the first that matches is taken. */
export const signatures: Signature[] = [
  {
    cause: 'certificate-expired',
    says: /certificate (has |is )?expired|CERT_HAS_EXPIRED|CertificateExpired|expired certificate|NotAfter:|certificate is not yet valid/i,
    meaning: 'A TLS certificate is outside its dates of validity.',
    fix: "Renew the certificate, and restart what serves it. If its dates are right, check the node's clock.",
    fields: /volumes|env\[[^\]]*(CERT|TLS|SSL)/i,
  },
  {
    cause: 'certificate-untrusted',
    says: /unknown authority|self[- ]signed certificate|unable to (get local issuer|verify the first)|PKIX path|certificate verify failed|certificate is (valid for|not valid for)|ERR_TLS_CERT_ALTNAME|hostname mismatch/i,
    meaning: "The peer's TLS certificate is not trusted, or is not for the name that is called.",
    fix: 'Give the container the right CA bundle, or call the name that the certificate has.',
    fields: /volumes|volumeMounts|env\[[^\]]*(CA|CERT|TLS|SSL)/i,
  },
  {
    cause: 'credentials-rejected',
    says: /authentication (failed|error|required)|access denied for user|WRONGPASS|NOAUTH|ACCESS_REFUSED|(invalid|bad|wrong|incorrect|expired|revoked)[ _](api[ _-]?key|credentials|password|(access )?token|client)|login failed for|InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|\b401\b.{0,3}unauthori[sz]ed|(token|key|password) (has |is |was )?(expired|revoked|invalid)/i,
    meaning: 'What it calls is up, and rejects its credentials.',
    fix: 'Update the credentials. If their Secret was rotated, restart the pods: the environment is read only at the start.',
    fields: /env\[[^\]]*(PASS|PWD|SECRET|TOKEN|KEY|USER|CRED|DSN|URL)|secretKeyRef|secretRef|secretName/i,
  },
  {
    cause: 'connection-pool-exhausted',
    says: /pool (is |was )?(exhausted|full|timeout|timed out)|connection is not available, request timed out|QueuePool limit|too many (connections|clients)|remaining connection slots|(acquir|obtain|wait)\w* (for )?(a |an )?(idle |free |db |database )?connection.{0,40}(pool|timeout|timed out)|(timeout|timed out).{0,30}(acquir|obtain|wait)\w* (for )?(a |an )?(idle |free |db |database )?connection|max number of clients/i,
    meaning: 'Every connection is in use, so requests wait for one and give up.',
    fix: 'Find what holds the connections (a slow query, a leak), or allow more of them.',
    fields: /env\[[^\]]*(POOL|CONN|WORKER|THREAD)/i,
  },
  {
    cause: 'descriptors-exhausted',
    says: /too many open files|\bEMFILE\b|\bENFILE\b/i,
    meaning: 'It has used up its file descriptors, which usually means that files or connections leak.',
    fix: 'Restart it for relief, then find what is opened and not closed, or raise the limit.',
    fields: /\.image$/,
  },
  {
    cause: 'conntrack-exhausted',
    says: /conntrack: table full/i,
    meaning: "The node's connection tracking table is full, so new connections are dropped.",
    fix: 'Raise nf_conntrack_max on the node, or open fewer connections.',
    fields: /^$/,
  },
  {
    cause: 'heap-exhausted',
    says: /OutOfMemoryError|heap out of memory|\bMemoryError\b|Allowed memory size of|runtime: out of memory|OOM command not allowed/,
    meaning: "It ran out of its own heap. That is the runtime's limit, not the container's.",
    fix: "Raise the heap size within the container's memory limit, or reduce what it holds.",
    fields: /limits\.memory|env\[[^\]]*(OPTS|OPTIONS|HEAP|MEM)/i,
  },
  {
    cause: 'volume-full',
    says: /no space left on device|\bENOSPC\b|disk (is )?full|disk quota exceeded|could not extend file/i,
    meaning: 'The file system that it writes to is full.',
    fix: 'Free space on the volume, or enlarge it.',
    fields: /sizeLimit|ephemeral-storage/,
  },
  {
    cause: 'read-only-filesystem',
    says: /read-only file ?system|\bEROFS\b/i,
    meaning: 'It writes to a file system that is read-only.',
    fix: 'Mount a writable volume, such as an emptyDir, at that path.',
    fields: /readOnly|volumeMounts|\.volumes\b/,
  },
  {
    cause: 'port-in-use',
    says: /address (already )?in use|\bEADDRINUSE\b|port \d+ (is|was) already in use/i,
    meaning:
      'The port that it wants is taken. The containers of a pod share their ports, and with hostNetwork the node does too.',
    fix: 'Give one of the two another port.',
    fields: /hostNetwork|\.ports\b|env\[[^\]]*(PORT|ADDR|LISTEN)/i,
  },
  {
    cause: 'file-permission-denied',
    says: /\bEACCES\b|\[Errno 13\]|AccessDeniedException: \/|(\/|bind|listen|mkdir|chown|chmod|open)[^\n]{0,200}(permission denied|operation not permitted)(?! for )/i,
    meaning: 'The user that it runs as may not do this.',
    fix: 'Run it as the user that owns the path, set fsGroup for a volume, or use a path or port that this user may.',
    fields: /securityContext|defaultMode/,
  },
  {
    cause: 'rate-limited',
    says: /\b429\b.{0,3}too many requests|rate limit(ed| exceeded| reached)|ThrottlingException/i,
    meaning: 'What it calls limits its rate of requests.',
    fix: 'Send fewer requests, or have the limit raised.',
    fields: /env\[[^\]]*(RATE|CONCURREN|WORKER|INTERVAL|BATCH)/i,
  },
];
