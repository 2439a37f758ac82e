// Where pixiv's three-vrm puts an avatar's joints when it plays a .vrma file, at 30 fps.
// `node play_vrma.mjs MODULES AVATAR ANIMATION OUT`. See support/readers.py.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [modules, avatar, animation, out] = process.argv.slice(2);
const load = (name) => import(pathToFileURL(join(modules, name)));
const THREE = await load("three/build/three.module.js");
const { GLTFLoader } = await load("three/examples/jsm/loaders/GLTFLoader.js");
const core = await load("@pixiv/three-vrm-core/lib/three-vrm-core.module.js");
const player = await load("@pixiv/three-vrm-animation/lib/three-vrm-animation.module.js");
const validator = (await load("gltf-validator/index.js")).default;

const bytes = (path) => new Uint8Array(readFileSync(path));
const read = async (path, Plugin) =>
  (await new GLTFLoader().register((p) => new Plugin(p)).parseAsync(bytes(path).buffer, ""));

const { scene, userData } = await read(avatar, core.VRMCoreLoaderPlugin);
const { humanoid, meta } = userData.vrmCore;
const { messages } = (await validator.validateBytes(bytes(animation))).issues;
const faults = messages.filter((each) => each.severity < 2).map((each) => each.message);
console.warn = (text) => faults.push(text);
const [take] = (await read(animation, player.VRMAnimationLoaderPlugin)).userData.vrmAnimations;

// VRM 0.x faces the other way, and applications turn it round.
scene.rotation.y = meta.metaVersion === "0" ? Math.PI : 0;
const mixer = new THREE.AnimationMixer(scene);
mixer.clipAction(player.createVRMAnimationClip(take, { humanoid, meta })).play();
const joints = {};
for (let frame = 0; frame < take.duration * 30 - 0.5; frame++) {
  mixer.setTime(frame / 30);
  humanoid.update();
  for (const [name, { node }] of Object.entries(humanoid.humanBones)) {
    (joints[name] ??= []).push(node.getWorldPosition(new THREE.Vector3()).toArray());
  }
}
writeFileSync(out, JSON.stringify({ faults, joints }));
