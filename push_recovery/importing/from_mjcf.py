"""Reading a maker's MJCF. MuJoCo compiles it, so defaults, frames and units mean what it says."""

from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np
from pydantic import ValidationError
from transforms3d.quaternions import quat2mat

from push_recovery.errors import UserError
from push_recovery.importing.maker import Geometry, MakerRobot, listed, one_line
from push_recovery.importing.mjcf_document import mjcf_document
from push_recovery.importing.mjcf_geoms import MeshFile, geom_reader, set_meshes_aside
from push_recovery.importing.mjcf_motors import Drivetrain, unmodelled
from push_recovery.importing.sensors import Site, mjcf_force_sites, mjcf_imu_sites
from push_recovery.robot.geometry import Array, Pose, vector
from push_recovery.robot.links import Inertial, Joint, Link
from push_recovery.robot.urdf import MAX_LINKS

HINGE = mujoco.mjtJoint.mjJNT_HINGE


def read_mjcf(root: Element, path: Path, notes: list[str]) -> MakerRobot:
    """Read an MJCF from `path`, adding a line to `notes` for each kind of repair."""
    root = mjcf_document(root, path, notes)
    model, meshes = _compile(root, path)
    if unread := unmodelled(model):
        notes.append(f"not modelled: {'; '.join(unread)}")
    try:
        tree = _Tree(model)
    except ValidationError as error:  # MuJoCo lets infinities and negative damping pass
        problem = error.errors()[0]
        raise UserError(f"{path}: {error.title}, {problem['loc'][0]}: {problem['msg']}") from None
    names, drivetrain = tree.joint_names, tree.drivetrain
    hinges = [joint for joint in names if model.jnt_type[joint] == HINGE]
    frozen = [name for joint, name in names.items() if joint not in hinges]
    if frozen:
        notes.append(f"fixed ball and slide joints: {listed(frozen)}")
    if endless := [names[joint] for joint in hinges if not model.jnt_limited[joint]]:
        notes.append(f"limited continuous joints to ±π: {listed(endless)}")

    paired = {pair.get(end) for pair in root.findall("contact/pair") for end in ("geom1", "geom2")}
    sites = tree.sites()
    loops = {name: drivetrain.loop_columns(joint) for joint, name in names.items()}
    gains = {names[joint]: drivetrain.gains(joint) for joint in hinges}
    keyframes = {
        model.key(key).name or f"number {key}": {
            names[joint]: float(model.key_qpos[key, model.jnt_qposadr[joint]]) for joint in hinges
        }
        for key in range(model.nkey)
    }
    return MakerRobot(
        tuple(tree.links),
        tree.geometry(meshes, paired),
        mjcf_imu_sites(root, sites),
        mjcf_force_sites(root, sites),
        frozen=frozen,
        loops={name: columns for name, columns in loops.items() if (abs(columns) > 1e-9).any()},
        gains={name: pair for name, pair in gains.items() if pair[0]},
        keyframes=keyframes,
        name=root.get("model", ""),
    )


def _compile(root: Element, path: Path) -> tuple[mujoco.MjModel, dict[int, MeshFile]]:
    """Return the model, and the mesh of each geom that stands in for one."""
    mechanics = Element("mujoco")
    mechanics.extend(each for each in root if each.tag not in ("sensor", "contact"))
    try:
        spec = mujoco.MjSpec.from_string(tostring(mechanics, encoding="unicode"))
        if max(len(spec.bodies), len(spec.joints)) > MAX_LINKS:
            raise UserError(f"{path} has more than the limit of {MAX_LINKS} bodies or joints")
        spec.compiler.fusestatic = spec.compiler.discardvisual = spec.compiler.alignfree = False
        aside = set_meshes_aside(spec, path)
        model = spec.compile()
    except ValueError as error:
        # Its line numbers count in the document that we made, and would mislead.
        reason = one_line(error).removeprefix("XML ").removeprefix("Error: ").split(", line ")[0]
        raise UserError(f"MuJoCo cannot read {path}: {reason}") from None
    if not (model.jnt_type == HINGE).any():
        raise UserError(f"{path} has no hinges. Import the file that has or includes the robot")
    return model, {geom.id: mesh for geom, mesh in aside}


def _pose(position: Array, quaternion: Array) -> Pose:
    return Pose.of(position, quat2mat(quaternion))


class _Tree:
    """The robot's bodies as links. A link's frame is at its hinge, and a body's may not be."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.drivetrain = model, Drivetrain(model)
        self.links: list[Link] = []
        self.joint_names: dict[int, str] = {}
        self.placed: dict[int, tuple[str, Pose]] = {}
        """Each body's link, and its frame there."""
        # A scene may hold other things, with fewer joints.
        self.root = int(np.bincount(model.body_rootid[model.jnt_bodyid]).argmax())
        for body in np.flatnonzero(model.body_rootid == self.root).tolist():
            self._add(body)

    def _add(self, body: int) -> None:
        model = self.model
        name = model.body(body).name or f"body_{body}"
        pose = _pose(model.body_pos[body], model.body_quat[body])
        joints = np.flatnonzero(model.jnt_bodyid == body).tolist()
        if body == self.root:  # whatever joints it has only let it float
            self.links.append(Link("world"))
            parent, pose, joints = "world", Pose(rpy=pose.rpy), []
        else:
            parent, frame = self.placed[model.body_parentid[body]]
            pose = frame @ pose
        for joint in joints:
            self.joint_names[joint] = model.joint(joint).name or f"{name}_joint_{joint}"
        hinges = [joint for joint in joints if model.jnt_type[joint] == HINGE]
        holder, frame = Joint(f"{name}_fixed", parent, pose), Pose()
        for joint in hinges:  # several on one body are a chain, with massless links between them
            holder = self._hinge(joint, parent, pose)
            pose = frame = Pose(vector(-model.jnt_pos[joint]))
            if joint != hinges[-1]:
                parent = f"{name}_{holder.name}"
                self.links.append(Link(parent, joint=holder))
        principal = Inertial(
            model.body_mass[body], inertia=np.diag(model.body_inertia[body]).tolist()
        )
        inertial = principal.moved(frame @ _pose(model.body_ipos[body], model.body_iquat[body]))
        self.links.append(Link(name, inertial, joint=holder))
        self.placed[body] = name, frame

    def _hinge(self, joint: int, parent: str, body_pose: Pose) -> Joint:
        model = self.model
        lower, upper = model.jnt_range[joint] if model.jnt_limited[joint] else (-np.pi, np.pi)
        hinge = Joint(
            self.joint_names[joint],
            parent,
            body_pose @ Pose(vector(model.jnt_pos[joint])),
            vector(model.jnt_axis[joint]),
            lower,
            upper,
            self.drivetrain.actuator(joint),
        )
        # MJCF draws the robot with each joint at its `ref`, and URDF with each at zero.
        return replace(hinge, origin=hinge.pose_at(-model.qpos0[model.jnt_qposadr[joint]]))

    def sites(self) -> dict[str, Site]:
        model, sites = self.model, {}
        for site in map(model.site, range(model.nsite)):
            if site.name and site.bodyid[0] in self.placed:
                link, frame = self.placed[site.bodyid[0]]
                sites[site.name] = Site(link, frame @ _pose(site.pos, site.quat), site.name)
        return sites

    def geometry(self, meshes: dict[int, MeshFile], paired: set[str | None]) -> dict[str, Geometry]:
        """A geom collides if its contype or conaffinity says so, or if a contact pair names it."""
        model, geometry = self.model, defaultdict[str, Geometry](Geometry)
        for geom in map(model.geom, range(model.ngeom)):
            if geom.bodyid[0] not in self.placed:
                continue
            link, frame = self.placed[geom.bodyid[0]]
            pose = frame @ _pose(geom.pos, geom.quat)
            mesh = meshes.get(geom.id)
            reader = partial(mesh.read, pose) if mesh else geom_reader(model, geom.id, pose)
            if geom.contype[0] or geom.conaffinity[0] or geom.name in paired:
                geometry[link].collision_readers.append(reader)
            else:
                geometry[link].visual_readers.append(reader)
        return dict(geometry)
