"""A pretrained sentence encoder: an ONNX model and its tokenizer, from a folder or the Hub."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from ..spec import EstimatorError

REVISION = 1  # raise it when the same files and text give another vector
_PACKAGES = ("onnxruntime", "tokenizers", "huggingface_hub")
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_digests: dict[tuple[Path, int, int], str] = {}


@dataclass(frozen=True)
class Encoder:
    model: Path
    tokenizer: Path
    tokens: int

    @classmethod
    def of(cls, model: str, revision: str, tokens: int) -> "Encoder":
        if not all(map(find_spec, _PACKAGES)):
            raise EstimatorError('embed needs an optional extra: pip install "effortdb[embed]".')
        files = (_file(model, revision, names) for names in (_MODEL_FILES, ("tokenizer.json",)))
        return cls(next(files), next(files), tokens)

    @cached_property
    def digest(self) -> str:
        """Equal for encoders that give the same vectors, wherever their files are."""
        # A large model keeps its weights in files beside it, such as model.onnx_data.
        files = [*sorted(self.model.parent.glob(f"{self.model.name}*")), self.tokenizer]
        facts = [REVISION, self.tokens, *map(_file_digest, files)]
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]

    def vector(self, text: str) -> np.ndarray:
        """The mean of the tokens' vectors, with length 1.

        Texts go one at a time, since padding to a batch's longest would change their last bits.
        """
        session, tokenizer = self.loaded
        encoded = tokenizer.encode(text)
        inputs = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        wanted = {one.name: np.array([inputs[one.name]], np.int64) for one in session.get_inputs()}
        mean = np.atleast_2d(session.run(None, wanted)[0][0]).mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype("<f4")

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take a text each instead
        try:
            session = onnxruntime.InferenceSession(self.model, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(str(self.tokenizer))
        except Exception as error:  # neither library has a class for its errors
            raise EstimatorError(f"embed cannot load {self.model}: {error}") from None
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=self.tokens)
        return session, tokenizer.compile()


def _file(model: str, revision: str, names: tuple[str, ...]) -> Path:
    """The first of the named files that the model has. The Hub is asked only if no copy is here."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        if found := [folder / name for name in names if (folder / name).is_file()]:
            return found[0]
        raise EstimatorError(f"embed finds no {' or '.join(names)} in the folder {folder}.")

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for name in names:
        with suppress(ValueError):  # not a name that the Hub allows
            if isinstance(copy := try_to_load_from_cache(model, name, revision=revision), str):
                return Path(copy)
    causes = []
    for name in names:
        try:
            return Path(hf_hub_download(model, name, revision=revision))
        except Exception as error:  # its own, its HTTP client's and the system's
            causes.append(str(error).strip().partition("\n")[0])
    raise EstimatorError(
        f'embed finds no folder "{model}", and cannot download its {names[0]} from the Hugging '
        f"Face Hub. Name a model with ONNX weights, such as Xenova/all-MiniLM-L6-v2, or a folder "
        f"that holds model.onnx and tokenizer.json. ({causes[0]})"
    )


def _file_digest(path: Path) -> str:
    status = path.stat()
    key = path, status.st_size, status.st_mtime_ns
    if key not in _digests:
        with path.open("rb") as file:
            _digests[key] = hashlib.file_digest(file, "sha256").hexdigest()
    return _digests[key]
