// Share links. The rules travel in the fragment, which a browser sends to no server.

export const LINK_START = "#rules=";
/** In characters. A short link can unpack to gigabytes. */
const LARGEST = 8_000_000;
const ENDINGS = ["", "_", "-", "__", "_-", "-_", "--"];

/** It ends in a letter or digit, since a forum takes any other last sign for punctuation. */
export async function fragmentFor(shared) {
  for (let json = JSON.stringify(shared); ; json += " ") {
    const fragment = await packed(json);
    if (!/[-_]$/.test(fragment)) return fragment;
  }
}

async function packed(json) {
  const stream = new Blob([json]).stream();
  const blob = await new Response(stream.pipeThrough(new CompressionStream("deflate"))).blob();
  const bytes = new Uint8Array(await blob.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return LINK_START + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * The link's rules, and its fragment as `href`. Throws if it is cut short, or isn't one of ours.
 * A forum may have added punctuation, or taken some that an older link ended in. The checksum in
 * the link says which reading is right.
 */
export async function sharedIn(fragment) {
  const given = LINK_START + fragment.slice(LINK_START.length).match(/^[\w-]*/)[0];
  const bare = given.replace(/[-_]{1,2}$/, "");
  for (const href of new Set([given, ...ENDINGS.map((ending) => bare + ending)])) {
    const shared = await unpacked(href).catch(() => null);
    if (shared) return { ...shared, href };
  }
  throw new RangeError("damaged");
}

async function unpacked(fragment) {
  const base64 = fragment.slice(LINK_START.length).replaceAll("-", "+").replaceAll("_", "/");
  const reader = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let json = "";
  for (let piece; !(piece = await reader.read()).done;) {
    json += piece.value;
    if (json.length > LARGEST) throw new RangeError("too large");
  }
  const { name, text, bases, settings } = JSON.parse(json);
  if (typeof name !== "string" || typeof text !== "string") throw new TypeError("no rules");
  return {
    name: name.slice(-200),
    text: text.replace(/\r\n?/g, "\n"),
    bases: onlyTexts(bases),
    settings: onlyTexts(settings),
  };
}

const onlyTexts = (mapping) =>
  Object.fromEntries(Object.entries(mapping ?? {}).filter(([, text]) => typeof text === "string"));

/** A short name for a link, to file its draft under. Plain http has no `crypto.subtle`. */
export function digest(text) {
  let hash = 0xcbf29ce484222325n; // FNV-1a
  for (const letter of text) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(letter.codePointAt(0))) * 0x100000001b3n);
  }
  return hash.toString(36);
}
