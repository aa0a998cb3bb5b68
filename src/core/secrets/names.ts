// Whether a variable's or a key's name says that its value is a secret.
export const SECRET_WORDS = 'secret|pass|pwd|token|credential|key|salt|dsn';

const WORD =
  /(?:secret|pass(?:wor)?d|passphrase|token|credentials?|apikey|secretkey|accesskey)$|^(?:pass|pwd|salt|dsn)$/;
/** A last word that makes it a fact about the secret. */
const ABOUT = new Set(
  `url uri path file dir name names type kind id ref field label header env var param prefix length size limit count regex
   pattern endpoint error message text title hint placeholder ttl expiry timeout policy format mode source provider usage
   budget required reset input changed cost class selector`.split(/\s+/),
);
const SECRET_KEYS = /^(?:api|access|account|private|secret|signing|encryption|master|auth)$/;
const PLAIN_KEYS = /^(?:primary|foreign|unique|cache|sort|partition|hash|range|public|object|group|short|hot)$/;

/** Code has many keys of maps and caches, so there only the well-known kinds of key count. */
export function isSecretName(name: string, where: 'code' | 'configuration'): boolean {
  const words = name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
  if (ABOUT.has(words.at(-1) ?? '') || /^(?:max|min|is|has|num)$/.test(words[0] ?? '') || name === 'PWD') return false;
  return words.some((word, index) => {
    const before = words[index - 1];
    if (word !== 'key') return WORD.test(word) && (index === words.length - 1 || /_/.test(name));
    return !!before && (SECRET_KEYS.test(before) || (where === 'configuration' && !PLAIN_KEYS.test(before)));
  });
}
