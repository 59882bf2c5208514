// Reads what predictor/plain.py writes.

/** @type {Record<string, (bytes: DataView, at: number) => number>} */
const NUMBER_READERS = {
  b1: (bytes, at) => bytes.getUint8(at),
  i1: (bytes, at) => bytes.getInt8(at),
  i2: (bytes, at) => bytes.getInt16(at, true),
  i4: (bytes, at) => bytes.getInt32(at, true),
  i8: (bytes, at) => Number(bytes.getBigInt64(at, true)),
  u1: (bytes, at) => bytes.getUint8(at),
  u2: (bytes, at) => bytes.getUint16(at, true),
  u4: (bytes, at) => bytes.getUint32(at, true),
  u8: (bytes, at) => Number(bytes.getBigUint64(at, true)),
  f2: (bytes, at) => halfPrecision(bytes.getUint16(at, true)),
  f4: (bytes, at) => bytes.getFloat32(at, true),
  f8: (bytes, at) => bytes.getFloat64(at, true),
};

/**
 * Only the newest browsers can read float16 themselves.
 * @param {number} bits
 */
function halfPrecision(bits) {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

/**
 * Nested arrays of numbers; true and false become 1 and 0.
 * @param {{dtype: string, shape: number[], base64: string}} written
 */
function arrayFromPlain({ dtype, shape, base64 }) {
  const bytes = new DataView(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
  const read = NUMBER_READERS[dtype.slice(1)];
  const width = Number(dtype.slice(2));
  let count = 0;
  /** @type {(depth: number) => unknown} */
  const next = (depth) =>
    depth === shape.length
      ? read(bytes, width * count++)
      : Array.from({ length: shape[depth] }, () => next(depth + 1));
  return next(0);
}

/** @type {(plain: any) => any} */
function fromPlain(plain) {
  if (plain === null || typeof plain !== "object") return plain;
  if (Array.isArray(plain)) return plain.map(fromPlain);
  if ("base64" in plain) return arrayFromPlain(plain);
  return Object.fromEntries(Object.entries(plain).map(([key, own]) => [key, fromPlain(own)]));
}
