"""What a baseline keeps in `config.json`: its name under `baseline`, and its scheme under `scheme`.

There is no `tmm` key, so that nothing takes it for a TMM model.
"""

from typing import Any, ClassVar

from transformers import AutoConfig, PreTrainedConfig

from tmm_absa.inference.scheme import Scheme


class BaselineConfig(PreTrainedConfig):
    """For every baseline but `pair`, which has its encoder's own."""

    model_type = "tmm-baseline"
    sub_configs: ClassVar[dict[str, Any]] = {"text_config": AutoConfig}

    baseline: str = ""
    scheme: dict[str, Any] | None = None
    hidden_size: int = 300
    dropout: float = 0.0
    placeholder: bool = False
    # Word vectors are a model's only lower layer, so `--lowest_rate_share` sets their rate.
    embeddings: str | None = None
    vocab_size: int = 0
    embedding_size: int = 0
    num_hidden_layers: int = 1
    text_config: dict[str, Any] | PreTrainedConfig | None = None  # of the encoder, in place of word vectors

    def __post_init__(self, **kwargs: Any) -> None:
        if isinstance(self.text_config, dict):
            self.text_config = AutoConfig.for_model(**self.text_config)
        super().__post_init__(**kwargs)


AutoConfig.register(BaselineConfig.model_type, BaselineConfig)


def baseline_settings(name: str, scheme: Scheme) -> dict[str, Any]:
    settings = scheme.to_config()
    return {"baseline": name, "scheme": settings.pop("tmm"), **settings}


def scheme_of(config: dict[str, Any]) -> Scheme:
    return Scheme.from_config({**config, "tmm": config["scheme"]})
