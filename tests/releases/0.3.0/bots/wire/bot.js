// A bot that speaks the protocol in referee.proto itself, which is faster than the stdio bridge.
// Field numbers are that file's. It picks at random, so it skips the events and plays any game.
const http2 = require("node:http2");
const net = require("node:net");
const { decode, encode, numbers } = require("./protobuf.js");

/** Random numbers from a table's seed, so that its match can be reproduced. */
function randomFrom(seed) {
  let state = (seed % 2147483646) + 1;
  return (count) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * count);
}

const tables = new Map();

function answer(turns) {
  for (const start of turns.messages(1)) tables.set(start.number(1), randomFrom(start.number(3)));
  const asked = turns.numbers(2);
  const actions = turns.all(3).map((packed, turn) => {
    const legal = numbers(packed);
    return legal[tables.get(asked[turn])(legal.length)];
  });
  const ends = turns.messages(7);
  for (const end of ends) tables.delete(end.number(1));
  return encode({ 1: asked, 2: actions, 3: ends.length });
}

const path = process.env.CROUPIER_ADDRESS.replace(/^unix:/, "");
const session = http2.connect("http://localhost", { createConnection: () => net.connect(path) });
const stream = session.request({
  ":method": "POST",
  ":path": "/croupier.v1.RefereeService/Play",
  "content-type": "application/grpc",
  te: "trailers",
});

// On a gRPC stream, each message follows a zero byte and its length in four more.
function send(request) {
  const message = encode(request);
  const head = Buffer.alloc(5);
  head.writeUInt32BE(message.length, 1);
  stream.write(Buffer.concat([head, message]));
}

let unread = Buffer.alloc(0);
stream.on("data", (data) => {
  unread = Buffer.concat([unread, data]);
  while (unread.length >= 5 && unread.length >= 5 + unread.readUInt32BE(1)) {
    const end = 5 + unread.readUInt32BE(1);
    const [turns] = decode(unread.subarray(5, end)).messages(2);
    unread = unread.subarray(end);
    // Anything else is the Welcome, which a Ready answers.
    send(turns ? { 3: answer(turns) } : { 2: encode({}) });
  }
});
stream.on("end", () => process.exit());

send({ 1: encode({ 1: Buffer.from(process.env.CROUPIER_TOKEN), 2: 1 }) });
