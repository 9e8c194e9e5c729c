// A camera that circles a target on the ground and keeps the local vertical, anywhere on the globe.
// It never goes under the ground, and panning never takes it out of sight of land.
const HALF_VIEW = Math.tan(20 * DEGREE); // across the window's shorter side
const RADIANS_PER_PIXEL = 0.005;
const [MIN_PITCH, USUAL_PITCH, MAX_PITCH] = [0.03, 0.75, Math.PI / 2];
const MIN_DISTANCE_M = 10;
const FRAMED_SHARE = 0.86; // of the window
// These two are shares of the distance to the target.
const CLEARANCE = 0.025;
const OFFSHORE = 0.2;

class Camera {
  constructor(model, canvas) {
    Object.assign(this, { model, canvas, earth: model.earth });
  }

  get halfSizePx() {
    return [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2].map((halfPx) => Math.max(halfPx, 1));
  }

  get focalPx() {
    return Math.min(...this.halfSizePx) / HALF_VIEW;
  }

  // The land, and these points too.
  showAll(points) {
    if (this.model.radiusM < this.earth.semiMajorM / 4) return this.frame([...this.model.landPoints(), ...points]);
    const target = this.model.surfaceAt([0, 0, 0]).position;
    const distanceM = 2.3 * Math.min(this.model.radiusM, this.earth.semiMajorM);
    this.aim({ target, distanceM, heading: 0, pitch: MAX_PITCH });
  }

  // Looks north at the points, from as near as shows them all.
  frame(points) {
    const target = this.model.surfaceAt(between(...boxAround(points), 0.5)).position;
    const axes = Camera.turned(this.earth.axesAt(target), 0, USUAL_PITCH);
    const [wide, tall] = this.halfSizePx.map((halfPx) => (FRAMED_SHARE * halfPx) / this.focalPx);
    const distanceM = points.reduce((neededM, point) => {
      const [right, up, back] = along(axes, subtract(point, target));
      return Math.max(neededM, back + Math.abs(right) / wide, back + Math.abs(up) / tall);
    }, MIN_DISTANCE_M);
    this.aim({ target, distanceM, heading: 0, pitch: USUAL_PITCH });
  }

  turn(rightPx, downPx) {
    // Where a hill has lifted the eye, it rises from there at once.
    const pitch = (downPx > 0 ? this.seenPitch : this.pitch) + downPx * RADIANS_PER_PIXEL;
    this.aim({ heading: this.heading - rightPx * RADIANS_PER_PIXEL, pitch: clamp(pitch, MIN_PITCH, MAX_PITCH) });
  }

  pan(rightPx, downPx) {
    const pixelM = this.distanceM / this.focalPx;
    const step = [-rightPx * pixelM, 0, (-downPx * pixelM) / Math.max(Math.sin(this.seenPitch), 0.3)];
    const wanted = this.model.surfaceAt(combine(Camera.turned(this.compass, this.heading, 0), step, this.target));
    const [before, after] = [this.model.surfaceAt(this.target), wanted].map(({ part, position }) => {
      const land = part && !part.isSea ? position : this.model.nearestLand(position);
      return { land, offshoreM: size(subtract(position, land)) };
    });
    const allowedM = Math.max(OFFSHORE * this.distanceM, before.offshoreM);
    const held = between(after.land, wanted.position, Math.min(1, allowedM / after.offshoreM));
    this.aim({ target: this.model.surfaceAt(held).position });
  }

  // What is at `toward` keeps its place in the window.
  zoom(factor, toward = this.target) {
    const [towardM, targetM] = [toward, this.target].map((point) => size(subtract(point, this.eye)));
    const farthestM = 8 * Math.min(this.model.radiusM, this.earth.semiMajorM);
    factor = clamp(factor, Math.min(1, MIN_DISTANCE_M / towardM), Math.max(1, farthestM / targetM));
    this.aim({ target: between(toward, this.target, factor), distanceM: targetM * factor, pitch: this.seenPitch });
    // That leaves the target in the air or under the ground, so it slides along the line of sight.
    const target = this.pick(this.halfSizePx)?.position;
    if (target) this.aim({ target, distanceM: size(subtract(target, this.eye)), pitch: this.seenPitch });
  }

  // Takes any of target, distanceM, heading and pitch, and works out the rest.
  aim(changes = {}) {
    const { target, distanceM, heading, pitch } = Object.assign(this, changes);
    this.compass = this.earth.axesAt(target);
    const level = Camera.turned(this.compass, heading, 0);
    const [backM, wantedUpM] = [distanceM * Math.cos(pitch), distanceM * Math.sin(pitch)];
    const wanted = combine(level, [0, wantedUpM, backM], target);
    const overGroundM = this.earth.heightM(wanted) - this.earth.heightM(this.model.surfaceAt(wanted).position);
    const liftM = Math.max(0, 2 + CLEARANCE * distanceM - overGroundM);
    this.eye = add(wanted, level[1], liftM);
    this.seenPitch = Math.atan2(wantedUpM + liftM, backM);
    this.axes = Camera.turned(this.compass, heading, this.seenPitch);
    const nearM = Math.min(distanceM / 20, (overGroundM + liftM) / 4);
    this.depthM = [nearM, 1.01 * (size(subtract(this.eye, this.model.centre)) + this.model.radiusM)];
  }

  // Right, up and back, from east, up and south.
  static turned(compass, heading, pitch) {
    const right = combine(compass, [Math.cos(heading), 0, -Math.sin(heading)]);
    const flat = Math.cos(pitch);
    const back = combine(compass, [flat * Math.sin(heading), Math.sin(pitch), flat * Math.cos(heading)]);
    return [right, cross(back, right), back];
  }

  // Pixels are counted from the canvas's top left.
  pick([x, y]) {
    const [halfWidth, halfHeight] = this.halfSizePx;
    return this.model.hit(this.eye, combine(this.axes, [x - halfWidth, halfHeight - y, -this.focalPx]));
  }

  // Null for a position behind the eye or outside the window.
  pixelOf(position) {
    const [right, up, back] = along(this.axes, subtract(position, this.eye));
    const [halfWidth, halfHeight] = this.halfSizePx;
    const [x, y] = [right, -up].map((metres) => (metres * this.focalPx) / -back);
    return back < 0 && Math.abs(x) <= halfWidth && Math.abs(y) <= halfHeight ? [halfWidth + x, halfHeight + y] : null;
  }
}
