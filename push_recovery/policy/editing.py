"""Looking inside a model file, and changing it. This needs `onnx`, which a robot need not have."""

import dataclasses
import hashlib

import onnx

from push_recovery.errors import UserError
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model, ModelInfo, StoredRating
from push_recovery.records import digest


def weights_digest(model: Model) -> str:
    """Return a digest of the actor's weights, which no change to the metadata alters."""
    tensors = onnx.load_from_string(model.content).graph.initializer
    content = b"".join(onnx.numpy_helper.to_array(tensor).tobytes() for tensor in tensors)
    return hashlib.sha256(content).hexdigest()[:16]


def with_info(content: bytes, info: ModelInfo) -> bytes:
    """Return an ONNX file with this as its metadata. Keys that others have added stay."""
    graph = onnx.load_from_string(content)
    metadata = {entry.key: entry.value for entry in graph.metadata_props}
    onnx.helper.set_model_props(graph, metadata | info.metadata())
    return graph.SerializeToString()


def store_rating(model: Model, rating: StoredRating, weights: str) -> None:
    """Write a rating of the actor with these `weights` into its file.

    It replaces one of the same simulator, scenario and protocol, and stands beside any other.
    """
    if (weights, rating.provenance.robot_digest) != (weights_digest(model), digest(model.robot)):
        raise UserError(f"this is not a rating of {model.name} as it is now")

    def subject(each: StoredRating) -> tuple[str, str, int]:
        return each.simulator, each.scenario, each.provenance.protocol

    others = [each for each in model.info.ratings if subject(each) != subject(rating)]
    info = dataclasses.replace(model.info, ratings=(*others, rating))
    Output(model.path, Kind.MODEL).write(with_info(model.content, info))
