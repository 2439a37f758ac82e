// What three.js reads in a BVH, FBX or glTF file, and the errors that Khronos's validator finds.
// `node read_three.mjs MODULES FILE TIMES OUT`. See support/readers.py.
import { readFileSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, path, times, out] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(join(modules, name)));
const THREE = await load("three/build/three.module.js");
const loader = async (name) => new (await load(`three/examples/jsm/loaders/${name}.js`))[name]();
const bytes = new Uint8Array(readFileSync(path));

// Node has no images.
globalThis.window = globalThis.self = globalThis;
THREE.TextureLoader.prototype.load = (url, done) => {
  const texture = new THREE.Texture();
  done?.(texture);
  return texture;
};

const readers = {
  async ".bvh"() {
    const { skeleton, clip } = (await loader("BVHLoader")).parse(new TextDecoder().decode(bytes));
    return { top: new THREE.Group().add(skeleton.bones[0]), clips: [clip], metres: 0.01 };
  },
  async ".fbx"() {
    const top = (await loader("FBXLoader")).parse(bytes.buffer, "");
    return { top, clips: top.animations, metres: top.userData.unitScaleFactor / 100 };
  },
  async ".glb"() {
    const { scene, animations } = await (await loader("GLTFLoader")).parseAsync(bytes.buffer, "");
    const validator = (await load("gltf-validator/index.js")).default;
    const { messages } = (await validator.validateBytes(bytes)).issues;
    const faults = messages.filter((each) => each.severity === 0).map((each) => each.message);
    return { top: scene, clips: animations, metres: 1, faults };
  },
};

const { top, clips, metres, faults = [] } = await readers[extname(path)]();
const nodes = [];
top.traverse((node) => node !== top && node.name !== "ENDSITE" && nodes.push(node));
// three.js takes dots and spaces out of names, and keeps the file's beside them.
const nameOf = (node) =>
  node === top ? "" : node.userData.name ?? node.userData.originalName ?? node.name;

function pose() {
  top.updateMatrixWorld(true);
  const surfaces = {};
  for (const mesh of nodes.filter((node) => node.isMesh)) {
    const isPart = extname(path) === ".glb" && !mesh.userData.name; // one for each material
    const points = (surfaces[nameOf(isPart ? mesh.parent : mesh)] ??= []);
    for (let index = 0; index < mesh.geometry.attributes.position.count; index++) {
      points.push(mesh.localToWorld(mesh.getVertexPosition(index, new THREE.Vector3())).toArray());
    }
  }
  return { matrices: nodes.map((node) => node.matrixWorld.toArray()), surfaces };
}

function play(clip) {
  const mixer = new THREE.AnimationMixer(top);
  const poses = JSON.parse(times).map((time) => {
    const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce).reset().play();
    action.clampWhenFinished = true;
    mixer.setTime(time);
    return pose();
  });
  mixer.stopAllAction();
  return [clip.name, { duration: clip.duration, poses }];
}

const found = {
  metres,
  up: "Y",
  nodes: nodes.map((n) => ({ name: nameOf(n), parent: nameOf(n.parent), is_bone: !!n.isBone })),
  rest: pose(),
  clips: Object.fromEntries(clips.map(play)),
  faults,
};
writeFileSync(out, JSON.stringify(found));
