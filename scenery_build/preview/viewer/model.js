// The model's arrays, and what a ray meets in it.
// Triangles that are stored together lie together, so a box around each batch lets a search skip nearly all.
const BATCH_TRIANGLES = 64;
const ABOVE_ALL_M = 1000;

class Model {
  static async load(base64, facts, earth) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
    const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
    return new Model(await new Response(unpacked).arrayBuffer(), facts.parts, earth);
  }

  constructor(buffer, parts, earth) {
    Object.assign(this, { parts, earth, batches: [], lowestM: Infinity, highestM: -Infinity });
    let offset = 0;
    const take = (Type, count) => {
      const values = new Type(buffer, offset, count);
      offset += values.byteLength;
      return values;
    };
    for (const part of parts) {
      part.positions = take(Float32Array, 3 * part.vertexCount);
      part.normals = take(Int8Array, 4 * part.vertexCount);
      part.indices = take(Uint32Array, part.corners * part.elementCount);
      for (let at = 1; at < part.indices.length; at++) part.indices[at] += part.indices[at - 1];
      part.heightsM = new Float32Array(part.vertexCount);
      for (let row = 0; row < part.vertexCount; row++) {
        part.heightsM[row] = earth.heightM(Model.vertex(part, row));
        if (part.layer !== "ground") continue;
        this.lowestM = Math.min(this.lowestM, part.heightsM[row]);
        this.highestM = Math.max(this.highestM, part.heightsM[row]);
      }
      if (part.corners === 3 && part.layer !== "paint") this.addBatches(part);
    }
    const land = this.batches.filter(({ part }) => !part.isSea);
    this.land = land.length ? land : this.batches;
    const [least, most] = boxAround(this.batches.flatMap(({ box }) => box));
    this.centre = between(least, most, 0.5);
    this.radiusM = size(subtract(most, least)) / 2;
  }

  static vertex({ positions }, row) {
    return [positions[3 * row], positions[3 * row + 1], positions[3 * row + 2]];
  }

  // Three for each of a batch's triangles.
  static corners({ part, start, stop }) {
    return Array.from(part.indices.subarray(start, stop), (row) => Model.vertex(part, row));
  }

  addBatches(part) {
    for (let start = 0; start < part.indices.length; start += 3 * BATCH_TRIANGLES) {
      const batch = { part, start, stop: Math.min(start + 3 * BATCH_TRIANGLES, part.indices.length) };
      this.batches.push({ ...batch, box: boxAround(Model.corners(batch)) });
    }
  }

  // The first solid part that a ray meets, with the position and height; or null.
  hit(from, direction) {
    let [found, nearest] = [null, Infinity];
    for (const batch of this.batches) {
      if (reachToBox(from, direction, batch.box) >= nearest) continue;
      const [{ part, start }, corners] = [batch, Model.corners(batch)];
      for (let at = 0; at < corners.length; at += 3) {
        const { reach, weights } = meetTriangle(from, direction, corners.slice(at, at + 3));
        if (reach >= nearest) continue;
        // From the corners' heights, since a wide face sags below the curve of the Earth.
        const heightM = dot(weights, [0, 1, 2].map((k) => part.heightsM[part.indices[start + at + k]]));
        [found, nearest] = [{ part, heightM, position: add(from, direction, reach) }, reach];
      }
    }
    return found;
  }

  // The highest ground or roof straight above or below a position; sea level where there is none.
  surfaceAt(position) {
    const { lon, lat } = this.earth.place(position);
    const [sky, sea] = [this.highestM + ABOVE_ALL_M, 0].map((heightM) => this.earth.position(lon, lat, heightM));
    const found = this.hit(sky, subtract(sea, sky));
    // A plumb line through a gap in a globe goes on to its far side.
    return found && size(subtract(found.position, sea)) < this.earth.semiMajorM / 10 ? found : { position: sea };
  }

  // The nearest point on an edge of anything but the sea.
  nearestLand(position) {
    let [nearest, leastM] = [position, Infinity];
    const gapM = ([least, most]) => size(position.map((value, axis) => value - clamp(value, least[axis], most[axis])));
    for (const batch of this.land) {
      if (gapM(batch.box) >= leastM) continue;
      Model.corners(batch).forEach((corner, at, corners) => {
        const edge = subtract(corners[at % 3 === 2 ? at - 2 : at + 1], corner);
        const point = add(corner, edge, clamp(dot(subtract(position, corner), edge) / dot(edge, edge) || 0, 0, 1));
        const apartM = size(subtract(point, position));
        if (apartM < leastM) [nearest, leastM] = [point, apartM];
      });
    }
    return nearest;
  }

  // Enough of the land's vertices to frame it by.
  landPoints() {
    const each = this.land.length < 1000 ? 3 * BATCH_TRIANGLES : 3;
    return this.land.flatMap((batch) => Model.corners(batch).slice(0, each));
  }
}

// A reach is the multiple of `direction` at which a ray arrives, or Infinity if it never does.
function reachToBox(from, direction, [least, most]) {
  let [enter, leave] = [0, Infinity];
  for (let axis = 0; axis < 3; axis++) {
    const one = (least[axis] - 0.01 - from[axis]) / direction[axis];
    const other = (most[axis] + 0.01 - from[axis]) / direction[axis];
    enter = Math.max(enter, Math.min(one, other));
    leave = Math.min(leave, Math.max(one, other));
  }
  return enter <= leave ? enter : Infinity;
}

// The weights are those of the corners in the point that is met.
function meetTriangle(from, direction, [a, b, c]) {
  const [one, other, offset] = [subtract(b, a), subtract(c, a), subtract(from, a)];
  const [normal, sweep] = [cross(one, other), cross(offset, direction)];
  const facing = -dot(direction, normal);
  const [u, v, reach] = [dot(other, sweep) / facing, -dot(one, sweep) / facing, dot(offset, normal) / facing];
  const slack = 1e-5; // so that no ray slips between two triangles
  const isMet = u >= -slack && v >= -slack && u + v <= 1 + slack && reach > 0;
  return { reach: isMet ? reach : Infinity, weights: [1 - u - v, u, v] };
}
