// Vectors, and the way between the model's metres (x east, y up and z south of its origin) and the ellipsoid.
const DEGREE = Math.PI / 180;
const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
const subtract = (a, b) => add(a, b, -1);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const size = (a) => Math.sqrt(dot(a, a));
const between = (a, b, share) => add(a, subtract(b, a), share);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
// A vector's lengths along three axes, and the vector that has those lengths.
const along = (axes, vector) => [dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)];
const combine = (axes, [x, y, z], start = [0, 0, 0]) => add(add(add(start, axes[0], x), axes[1], y), axes[2], z);

// The least and the greatest corner.
function boxAround(points) {
  const [least, most] = [[...points[0]], [...points[0]]];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      least[axis] = Math.min(least[axis], point[axis]);
      most[axis] = Math.max(most[axis], point[axis]);
    }
  }
  return [least, most];
}

class Earth {
  constructor({ origin: [lon, lat], semiMajorM, eccentricitySquared }) {
    Object.assign(this, { semiMajorM, eccentricitySquared });
    this.axes = Earth.axes(lon, lat);
    this.originM = this.ecef(lon, lat, 0);
  }

  // East, up and south, in Earth-centred terms.
  static axes(lon, lat) {
    const [lam, phi] = [lon * DEGREE, lat * DEGREE];
    const east = [-Math.sin(lam), Math.cos(lam), 0];
    const up = [Math.cos(phi) * Math.cos(lam), Math.cos(phi) * Math.sin(lam), Math.sin(phi)];
    return [east, up, cross(east, up)];
  }

  ecef(lon, lat, heightM) {
    const [lam, phi] = [lon * DEGREE, lat * DEGREE];
    const normalM = this.semiMajorM / Math.sqrt(1 - this.eccentricitySquared * Math.sin(phi) ** 2);
    const fromAxisM = (normalM + heightM) * Math.cos(phi);
    const z = (normalM * (1 - this.eccentricitySquared) + heightM) * Math.sin(phi);
    return [fromAxisM * Math.cos(lam), fromAxisM * Math.sin(lam), z];
  }

  position(lon, lat, heightM) {
    return along(this.axes, subtract(this.ecef(lon, lat, heightM), this.originM));
  }

  // Measured toward the Earth's centre, which is within 6 mm of the truth for each 1,000 m.
  heightM(position) {
    const [x, y, z] = combine(this.axes, position, this.originM);
    const onSphereM = Math.sqrt(x * x + y * y + (z * z) / (1 - this.eccentricitySquared));
    return size([x, y, z]) * (1 - this.semiMajorM / onSphereM);
  }

  place(position) {
    const [x, y, z] = combine(this.axes, position, this.originM);
    const heightM = this.heightM(position);
    const squash = 1 - this.eccentricitySquared / (1 + heightM / this.semiMajorM);
    return { lon: Math.atan2(y, x) / DEGREE, lat: Math.atan2(z, Math.hypot(x, y) * squash) / DEGREE, heightM };
  }

  // East, up and south at a position, in the model's terms.
  axesAt(position) {
    const { lon, lat } = this.place(position);
    return Earth.axes(lon, lat).map((axis) => along(this.axes, axis));
  }
}
