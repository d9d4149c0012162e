// The map: a diagram in which each city is its own label, with its pawns above it and its cubes below.
const WIDTH = 1280;
const PLACES = {% include "places.json" %};
// The three links across the Pacific, by their eastern city: the heights at which they leave the two edges.
const PACIFIC = { Tokyo: [125, 95], Manila: [200, 400], Sydney: [335, 555] };
const SHAPES = {
  blue: "M-6-6H6V6H-6Z",
  yellow: "M0-7L7.5 6H-7.5Z",
  black: "M-6.3 0a6.3 6.3 0 1 0 12.6 0a6.3 6.3 0 1 0-12.6 0",
  red: "M0-7.5L7.5 0L0 7.5L-7.5 0Z",
};

function svg(parent, tag, attributes = {}, text = "") {
  const node = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

function shape(parent, colour, x = 0, y = 0) {
  return svg(parent, "path", { d: SHAPES[colour], class: `shape ${colour}`, transform: `translate(${x} ${y})` });
}

function drawLink(parent, ends, kind) {
  const [west, east] = [...ends].sort((a, b) => PLACES[a][0] - PLACES[b][0]);
  const line = ([x1, y1], [x2, y2]) => svg(parent, "line", { x1, y1, x2, y2, class: kind });
  if (PLACES[east][0] - PLACES[west][0] < WIDTH / 2) return line(PLACES[west], PLACES[east]);
  const [left, right] = PACIFIC[east];
  line(PLACES[west], [0, left]);
  line(PLACES[east], [WIDTH, right]);
  if (kind !== "link") return;
  const name = (text, x, y, side) => svg(parent, "text", { x, y, class: "beyond", style: `text-anchor: ${side}` }, text);
  name(east, 3, left + (left < PLACES[west][1] ? -9 : 11), "start");
  name(west, WIDTH - 3, right - 9, "end");
}

// Draws what never changes, and returns the function that draws a frame on it.
function drawMap(map, { cities, links }) {
  const [land, roads, marks, labels, pieces] = Array.from({ length: 5 }, () => svg(map, "g"));
  const neighbours = (city) => links.filter((ends) => ends.includes(city)).flat().filter((end) => end !== city);
  for (const ends of links) drawLink(roads, ends, "link");
  for (const [city, colour] of Object.entries(cities)) {
    // A colour's land is the triangles that each of its cities makes with two neighbours, thickly outlined.
    const own = neighbours(city).filter((other) => cities[other] === colour).map((other) => PLACES[other]);
    own.forEach((a, i) => {
      for (const b of own.slice(i)) svg(land, "path", { d: `M${PLACES[city]}L${a}L${b}Z`, class: `land ${colour}` });
    });
  }
  const nodes = {};
  for (const [city, [x, y]] of Object.entries(PLACES)) {
    const node = (nodes[city] = svg(labels, "g", { class: `city ${cities[city]}`, transform: `translate(${x} ${y})` }));
    const width = svg(node, "text", {}, city).getComputedTextLength() + 16;
    node.prepend(svg(node, "rect", { x: -width / 2, y: -11, width, height: 22, rx: 11 }));
  }

  function drawMarks(frame, before) {
    const colour = cities[frame.city], gained = (city) => (frame[city]?.[colour] ?? 0) > (before[city]?.[colour] ?? 0);
    frame.broken.slice(0, game.chainsSpread ? undefined : 1).forEach((city, place) => {
      const reached = neighbours(city).filter((other) => gained(other) || frame.broken.indexOf(other) > place);
      for (const other of reached) drawLink(marks, [city, other], `spread ${colour}`);
    });
    for (const city of new Set([frame.city ?? [], frame.broken].flat())) {
      const [cx, cy] = PLACES[city], broken = frame.broken.includes(city) ? "broken" : "";
      const rx = nodes[city].getBBox().width / 2 + 14;
      svg(marks, "ellipse", { cx, cy, rx, ry: 36, class: `ring ${broken} ${cities[frame.city]}` });
    }
    frame.pawns.forEach((city, seat) => {
      const from = before.pawns[seat], [x1, y1] = PLACES[from], [x2, y2] = PLACES[city];
      if (neighbours(city).includes(from)) drawLink(marks, [from, city], "trail");
      else if (from !== city) svg(marks, "line", { x1, y1, x2, y2, class: "trail" });
    });
  }

  function drawPieces(frame, city, x, y) {
    const group = svg(pieces, "g", { "data-city": city }), own = Object.entries(frame[city] ?? {});
    const cubes = own.flatMap(([colour, count]) => Array(count).fill(colour));
    const gap = Math.min(16, 84 / cubes.length);
    const width = gap * (cubes.length - 1) + 20;
    if (cubes.length) svg(group, "rect", { x: x - width / 2, y: y + 12.5, width, height: 18, rx: 6, class: "tray" });
    cubes.forEach((colour, i) => shape(group, colour, x + gap * (i - (cubes.length - 1) / 2), y + 21));
    nodes[city].classList.toggle("full", own.some(([, count]) => count === 3));

    const seats = [...frame.pawns.keys()].filter((seat) => frame.pawns[seat] === city);
    const above = frame.stations.includes(city) ? ["station", ...seats] : seats;
    above.forEach((seat, i) => {
      const transform = `translate(${x + 20 * (i - (above.length - 1) / 2)} ${y - 23})`;
      if (seat === "station") return svg(group, "path", { d: "M-8 9V-2L0-9L8-2V9H3V2H-3V9Z", class: "station", transform });
      const pawn = svg(group, "g", { class: seat === frame.active ? "pawn active" : "pawn", transform });
      svg(pawn, "circle", { r: 9 });
      svg(pawn, "text", {}, seat);
    });
  }

  return (frame, before) => {
    marks.replaceChildren();
    pieces.replaceChildren();
    drawMarks(frame, before);
    for (const [city, [x, y]] of Object.entries(PLACES)) drawPieces(frame, city, x, y);
  };
}
