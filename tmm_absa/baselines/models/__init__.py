"""Every baseline but `pair`, which is transformers' own sequence classifier."""

from tmm_absa.baselines.models.aen import Aen
from tmm_absa.baselines.models.attention_lstm import AtaeLstm, AtLstm, BiLstmAttention
from tmm_absa.baselines.models.base import Baseline
from tmm_absa.baselines.models.capsnet import CapsNet, CapsNetBert, CapsNetBertDr, CapsNetDr
from tmm_absa.baselines.models.gcae import Gcae
from tmm_absa.baselines.models.interactive import Aoa, Ian, Mgan
from tmm_absa.baselines.models.memory import MemNet, Ram
from tmm_absa.baselines.models.sentence import Lstm, TextCnn
from tmm_absa.baselines.models.td_lstm import TdLstm

MODELS: dict[str, type[Baseline]] = {
    "textcnn": TextCnn,
    "lstm": Lstm,
    "at-lstm": AtLstm,
    "atae-lstm": AtaeLstm,
    "bilstm-att": BiLstmAttention,
    "td-lstm": TdLstm,
    "ian": Ian,
    "aoa": Aoa,
    "aen": Aen,
    "ram": Ram,
    "mgan": Mgan,
    "memnet": MemNet,
    "gcae": Gcae,
    "capsnet": CapsNet,
    "capsnet-dr": CapsNetDr,
    "capsnet-bert": CapsNetBert,
    "capsnet-bert-dr": CapsNetBertDr,
}
