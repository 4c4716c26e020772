// As much of protobuf's wire format as a bot needs. Seeds have 48 bits, so no shifts are used.

function readVarint(cursor) {
  let number = 0;
  for (let scale = 1; ; scale *= 128) {
    const byte = cursor.bytes[cursor.at++];
    number += (byte & 127) * scale;
    if (!(byte & 128)) return number;
  }
}

function varint(number) {
  return number < 128 ? [number] : [128 + (number % 128), ...varint(Math.floor(number / 128))];
}

/** The varints that lie one after another in some bytes. */
function numbers(bytes) {
  const found = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) found.push(readVarint(cursor));
  return found;
}

/** A message whose fields are asked for by number. A double comes as its eight bytes. */
function decode(bytes) {
  const fields = [];
  for (const cursor = { bytes, at: 0 }; cursor.at < bytes.length; ) {
    const key = readVarint(cursor);
    const values = (fields[key >> 3] ??= []);
    if (key % 8 === 0) {
      values.push(readVarint(cursor));
    } else {
      const size = { 1: 8, 5: 4 }[key % 8] ?? readVarint(cursor);
      values.push(bytes.subarray(cursor.at, (cursor.at += size)));
    }
  }
  const all = (field) => fields[field] ?? [];
  return {
    all,
    number: (field) => all(field).at(-1) ?? 0,
    numbers: (field) => all(field).flatMap((item) => (item.buffer ? numbers(item) : item)),
    messages: (field) => all(field).map(decode),
  };
}

/** A message from its fields by number: each a number, a list of numbers, or bytes. */
function encode(fields) {
  const parts = Object.entries(fields).flatMap(([field, value]) => {
    if (typeof value === "number") return [[field * 8, ...varint(value)]];
    const bytes = Array.isArray(value) ? value.flatMap(varint) : value;
    return [[field * 8 + 2, ...varint(bytes.length)], bytes];
  });
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

module.exports = { decode, encode, numbers };
