# What Godot's editor has imported: `godot -s read_godot.gd -- FILE TIMES OUT`.
# See support/readers.py.
extends SceneTree

var top: Node


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	top = load(arguments[0]).instantiate()
	root.add_child(top)
	await process_frame
	var found := {"metres": 1, "up": "Y", "nodes": nodes(), "rest": pose(), "clips": {}, "faults": []}
	var player: AnimationPlayer = top.get_node("AnimationPlayer")
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	for title in player.get_animation_list():
		var clip := player.get_animation(title)
		var poses := []
		player.play(title)
		for time in JSON.parse_string(arguments[1]):
			player.seek(time, true)
			await process_frame  # attachments follow their bones a frame later
			poses.append(pose())
		found.clips[title] = {"duration": clip.length, "loops": clip.loop_mode != 0, "poses": poses}
	FileAccess.open(arguments[2], FileAccess.WRITE).store_string(JSON.stringify(found))
	quit()


# Without the nodes that Godot adds: a bone's parent is the node that the skeleton hangs from.
func placed() -> Array:
	return top.find_children("*", "Node3D").filter(func(node): return node is not BoneAttachment3D)


func name_of(node: Node) -> String:
	if node is BoneAttachment3D:
		return node.bone_name
	if node is Skeleton3D:
		return name_of(node.get_parent())
	return "" if node == top else String(node.name)


func nodes() -> Array:
	var found := []
	for node in placed():
		if node is not Skeleton3D:
			found.append({"name": node.name, "parent": name_of(node.get_parent()), "is_bone": false})
			continue
		for bone in node.get_bone_count():
			var above: int = node.get_bone_parent(bone)
			var parent: String = name_of(node) if above < 0 else node.get_bone_name(above)
			found.append({"name": node.get_bone_name(bone), "parent": parent, "is_bone": true})
	return found


func pose() -> Dictionary:
	var found := {"matrices": [], "surfaces": {}}
	for node in placed():
		if node is Skeleton3D:
			for bone in node.get_bone_count():
				found.matrices.append(matrix(node.global_transform * node.get_bone_global_pose(bone)))
		else:
			found.matrices.append(matrix(node.global_transform))
		if node is MeshInstance3D:
			found.surfaces[node.name] = surface(node)
	return found


func matrix(place: Transform3D) -> Array:
	var numbers := []
	for column in [place.basis.x, place.basis.y, place.basis.z, place.origin]:
		numbers += [column.x, column.y, column.z, int(numbers.size() == 12)]
	return numbers


# Godot skins on the graphics card. This is the same sum, of the weights and binds that it imported.
func surface(node: MeshInstance3D) -> Array:
	var points := []
	var moves := skin_moves(node) if node.skin else []
	for part in node.mesh.get_surface_count():
		var arrays := node.mesh.surface_get_arrays(part)
		var shapes := node.mesh.surface_get_blend_shape_arrays(part)
		var rests: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		for index in rests.size():
			var point := rests[index]
			for shape in shapes.size():
				var offset: Vector3 = shapes[shape][Mesh.ARRAY_VERTEX][index] - rests[index]
				point += offset * node.get_blend_shape_value(shape)
			var moved := Vector3() if moves else node.global_transform * point
			var count: int = arrays[Mesh.ARRAY_BONES].size() / rests.size() if moves else 0
			for at in range(count * index, count * (index + 1)):
				moved += moves[arrays[Mesh.ARRAY_BONES][at]] * point * arrays[Mesh.ARRAY_WEIGHTS][at]
			points.append([moved.x, moved.y, moved.z])
	return points


func skin_moves(node: MeshInstance3D) -> Array:
	var skeleton: Skeleton3D = node.get_node(node.skeleton)
	var moves := []
	for bind in node.skin.get_bind_count():
		var bone := skeleton.get_bone_global_pose(skeleton.find_bone(node.skin.get_bind_name(bind)))
		moves.append(skeleton.global_transform * bone * node.skin.get_bind_pose(bind))
	return moves
