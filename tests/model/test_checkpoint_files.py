import pickle
from collections import OrderedDict

import jax
import jax.numpy as jnp
import ml_collections
import numpy as np
import pytest
from flax.core import freeze

from aeneas_db.epigraphy.provinces import match_checkpoint_region
from aeneas_model.deepmind.conversion import convert
from aeneas_model.deepmind.unpickling import unpickle
from aeneas_model.errors import ModelError
from aeneas_model.model import Model


def with_references(settings):
    return ml_collections.ConfigDict(
        {key: ml_collections.FieldReference(value) for key, value in settings.items()}
    )


@pytest.mark.parametrize(
    ("protocol", "parameters", "settings"),
    [
        (2, dict, OrderedDict),
        (3, freeze, ml_collections.FrozenConfigDict),
        (4, lambda tree: jax.tree.map(jnp.asarray, tree), ml_collections.ConfigDict),
        (5, lambda tree: jax.tree.map(np.asfortranarray, tree), with_references),
    ],
)
def test_every_way_of_saving_gives_one_model(reference, converted, protocol, parameters, settings):
    contents = reference.contents
    assert "params_axes" in contents["params"]
    contents |= {
        "params": parameters(contents["params"]),
        "model_config": settings(reference.settings),
    }
    model = convert(pickle.dumps(contents, protocol), match_checkpoint_region)
    assert model.to_bytes() == converted.to_bytes()


@pytest.mark.parametrize(
    "array", [np.arange(3.0), np.ones(2, jnp.bfloat16), np.array(["Roma", "Asia"])]
)
def test_arrays_of_either_numpy_are_read(array):
    pickled = pickle.dumps(array, 3)
    for content in (
        pickled,
        pickled.replace(b"numpy._core", b"numpy.core"),
        pickle.dumps(array, 5),
    ):
        assert unpickle(content).tolist() == array.tolist()


def test_a_function_outside_the_allowed_types_is_named_and_not_run(tmp_path):
    trace = tmp_path / "ran"

    class Payload:
        def __reduce__(self):
            return open, (str(trace), "w")

    with pytest.raises(ModelError, match=r"io\.open"):
        unpickle(pickle.dumps({"params": Payload()}))
    assert not trace.exists()


def test_a_pickle_can_not_alter_the_stand_ins():
    altering = b"cnumpy\ndtype\n(N}Vvalue\nI1\nstb."
    with pytest.raises(ModelError):
        unpickle(altering)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"params": {}}, "not an Aeneas checkpoint"),
        ({"params": {"params": {}}}, "lacks 'char_embeddings"),
        ({"model_config": {"model_type": "bigbird"}}, "bigbird"),
        ({"region_map": {"names": ["Attica"]}}, "not a checkpoint for Latin"),
        ({"model_config": {"num_heads": 2, "vision": True}}, "do not fit"),
        ({"extra": np.array([print])}, "refused|not allowed"),
    ],
)
def test_an_unfit_checkpoint_is_refused_with_the_cause(reference, change, message):
    with pytest.raises(ModelError, match=message):
        convert(pickle.dumps(reference.contents | change), match_checkpoint_region)


def test_a_truncated_file_is_refused(reference, converted):
    with pytest.raises(ModelError, match="damaged"):
        convert(reference.checkpoint[:-100], match_checkpoint_region)
    with pytest.raises(ModelError, match="damaged"):
        Model.from_bytes(converted.to_bytes()[:-100])


def test_a_model_file_holds_the_whole_model(converted):
    model = Model.from_bytes(converted.to_bytes())
    assert model.description == converted.description
    assert jax.tree.all(jax.tree.map(np.array_equal, model.network, converted.network))
