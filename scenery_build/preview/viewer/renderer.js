// Draws the model with WebGL 2. A new Renderer replaces one whose context was lost.
const HEIGHT_COLOURS = ["#3f7d5c", "#8fb56f", "#e3d795", "#c39461", "#8f6b5a", "#f5f3f0"];

const VERTEX_SHADER = `#version 300 es
  layout(location = 0) in vec3 position;
  layout(location = 1) in vec3 normal;
  layout(location = 2) in float heightM;
  uniform vec3 eye;
  uniform mat3 toView;
  uniform vec2 halfSizePx, depthM;
  uniform float focalPx, pixelRatio;
  uniform highp int isLamp, atNight;
  out vec3 vFromEye, vNormal;
  out float vHeightM, vSizePx;
  void main() {
    vFromEye = position - eye;
    vNormal = normal;
    vHeightM = heightM;
    vec3 seen = toView * vFromEye;
    if (isLamp == 1) {
      // A lamp is drawn a little nearer than it is, clear of the ground and of any twin that faces away.
      bool faces = dot(normal, vFromEye) < 0.0;
      seen *= faces ? 0.98 : 0.985;
      // It shrinks more slowly than the ground, but by day a distant one would only speckle the pavement.
      float sizePx = 3.6 * sqrt(focalPx / -seen.z) + (atNight == 1 ? 1.0 : 0.0);
      if (sizePx < 1.0) seen.z = 1.0;
      vSizePx = min(sizePx, 9.0) * (faces ? 1.0 : 0.75);
      gl_PointSize = vSizePx * pixelRatio;
    }
    float near = depthM.x, far = depthM.y;
    float depth = ((far + near) * seen.z + 2.0 * far * near) / (near - far);
    gl_Position = vec4(seen.xy * focalPx / halfSizePx, depth, -seen.z);
  }`;

const FRAGMENT_SHADER = `#version 300 es
  precision highp float;
  uniform vec3 colour, toLight, ramp[${HEIGHT_COLOURS.length}];
  uniform vec2 rangeM;
  uniform float brightness;
  uniform highp int isLamp, atNight, isLit, byHeight;
  in vec3 vFromEye, vNormal;
  in float vHeightM, vSizePx;
  out vec4 shown;
  void main() {
    vec3 faceNormal = cross(dFdx(vFromEye), dFdy(vFromEye));
    float rung = clamp((vHeightM - rangeM.x) / (rangeM.y - rangeM.x), 0.0, 0.9999) * ${HEIGHT_COLOURS.length - 1}.0;
    vec3 base = byHeight == 1 ? mix(ramp[int(rung)], ramp[int(rung) + 1], fract(rung)) : colour;
    if (isLamp == 1) {
      float fromMiddle = 2.0 * length(gl_PointCoord - 0.5);
      if (fromMiddle > 1.0 && vSizePx > 2.0) discard;
      if (fromMiddle > 0.75 && vSizePx > 4.0 && atNight == 0) base *= 0.35;
    } else if (isLit == 1) {
      bool isFlat = vNormal == vec3(0.0);
      float lit = dot(normalize(isFlat ? faceNormal : vNormal), toLight);
      // Light wraps round a building, so that its shaded walls differ.
      base *= isFlat ? 0.72 + 0.4 * lit : 0.42 + 0.82 * max(lit, 0.0);
    }
    shown = vec4(base * brightness, 1.0);
  }`;

class Renderer {
  constructor(gl, model) {
    Object.assign(this, { gl, model, program: gl.createProgram() });
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    if (!gl.getProgramParameter(this.program, gl.LINK_STATUS) && !gl.isContextLost()) {
      throw new Error(gl.getProgramInfoLog(this.program));
    }
    gl.useProgram(this.program);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.POLYGON_OFFSET_FILL);
    this.meshes = model.parts.map((part) => this.upload(part));
    const ramp = HEIGHT_COLOURS.flatMap((code) => code.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255));
    gl.uniform3fv(this.uniform("ramp"), ramp);
    gl.uniform2fv(this.uniform("rangeM"), Renderer.rangeM(model));
  }

  // The heights of the first and last colours: at least a metre for each step.
  static rangeM({ lowestM, highestM }) {
    return [lowestM, Math.max(highestM, lowestM + HEIGHT_COLOURS.length - 1)];
  }

  uniform(name) {
    return this.gl.getUniformLocation(this.program, name);
  }

  buffer(target, values) {
    const buffer = this.gl.createBuffer();
    this.gl.bindBuffer(target, buffer);
    this.gl.bufferData(target, values, this.gl.STATIC_DRAW);
    return buffer;
  }

  upload(part) {
    const { gl } = this;
    const vertices = gl.createVertexArray();
    gl.bindVertexArray(vertices);
    const attributes = [[part.positions, 3, gl.FLOAT], [part.normals, 4, gl.BYTE], [part.heightsM, 1, gl.FLOAT]];
    attributes.forEach(([values, count, type], location) => {
      this.buffer(gl.ARRAY_BUFFER, values);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, count, type, type === gl.BYTE, 0, 0);
    });
    return { part, vertices, elements: this.buffer(gl.ELEMENT_ARRAY_BUFFER, part.indices) };
  }

  // `view` is "material", "height", "night" or "wireframe".
  draw(camera, view) {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform3fv(this.uniform("eye"), camera.eye);
    gl.uniformMatrix3fv(this.uniform("toView"), true, camera.axes.flat());
    gl.uniform1f(this.uniform("focalPx"), camera.focalPx);
    gl.uniform2fv(this.uniform("halfSizePx"), camera.halfSizePx);
    gl.uniform2fv(this.uniform("depthM"), camera.depthM);
    gl.uniform3fv(this.uniform("toLight"), combine(camera.compass, [-0.5, Math.SQRT1_2, -0.5]));
    gl.uniform1f(this.uniform("pixelRatio"), devicePixelRatio);
    gl.uniform1i(this.uniform("atNight"), view === "night");
    for (const mesh of this.meshes) this.drawMesh(mesh, view);
  }

  drawMesh(mesh, view) {
    const { gl } = this;
    const { layer, corners, colour, isSea, indices } = mesh.part;
    const hasWires = view === "wireframe" && corners === 3;
    if (hasWires && layer === "paint") return;
    gl.uniform3fv(this.uniform("colour"), colour.map((channel) => channel / 255));
    gl.uniform1i(this.uniform("isLamp"), layer === "lamp");
    gl.uniform1i(this.uniform("isLit"), corners === 3);
    gl.uniform1i(this.uniform("byHeight"), view === "height" && layer === "ground" && !isSea);
    gl.uniform1f(this.uniform("brightness"), hasWires || (view === "night" && layer !== "lamp") ? 0.22 : 1);
    // Paint lies in the plane of the pavement, and wires in that of their faces.
    const away = layer === "paint" ? -2 : Number(hasWires);
    gl.polygonOffset(away, away);
    gl.bindVertexArray(mesh.vertices);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, mesh.elements);
    gl.drawElements([gl.POINTS, gl.LINES, gl.TRIANGLES][corners - 1], indices.length, gl.UNSIGNED_INT, 0);
    if (hasWires) this.drawWires(mesh);
  }

  drawWires(mesh) {
    const { gl } = this;
    const { indices, colour } = mesh.part;
    const end = (_, at) => indices[3 * Math.floor(at / 6) + [0, 1, 1, 2, 2, 0][at % 6]];
    mesh.wires ??= this.buffer(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(2 * indices.length).map(end));
    gl.uniform3fv(this.uniform("colour"), colour.map((channel) => 0.3 + (0.7 * channel) / 255));
    gl.uniform1i(this.uniform("isLit"), false);
    gl.uniform1f(this.uniform("brightness"), 1);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, mesh.wires);
    gl.drawElements(gl.LINES, 2 * indices.length, gl.UNSIGNED_INT, 0);
  }
}
