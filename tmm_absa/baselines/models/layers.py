"""The layers that the baselines share."""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from tmm_absa.baselines.models.tokens import Tokens


class Recurrent(nn.Module):
    def __init__(self, size: int, hidden: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM) -> None:
        super().__init__()
        self.cell = cell(size, hidden, batch_first=True)

    def forward(self, tokens: Tokens) -> Tokens:
        return tokens.holding(self.cell(tokens.vectors)[0])


class Bidirectional(nn.Module):
    """The backward layer starts at each row's own last token. Its states come after the forward ones."""

    def __init__(self, size: int, hidden: int, cell: type[nn.LSTM | nn.GRU] = nn.LSTM) -> None:
        super().__init__()
        self.forwards, self.backwards = Recurrent(size, hidden, cell), Recurrent(size, hidden, cell)

    def forward(self, tokens: Tokens) -> Tokens:
        states = self.forwards(tokens), self.backwards(tokens.reversed()).reversed()
        return tokens.holding(torch.cat([direction.vectors for direction in states], -1))


class Convolutions(nn.Module):
    """Filters of several widths, centred on each token, with zeros beyond the text's ends."""

    def __init__(self, size: int, filters: int, widths: tuple[int, ...] = (3, 4, 5)) -> None:
        super().__init__()
        self.by_width = nn.ModuleList(nn.Conv1d(size, filters, width) for width in widths)
        self.widths, self.size = widths, filters * len(widths)

    def forward(self, tokens: Tokens) -> Tensor:
        channels = (tokens.vectors * tokens.mask[:, :, None]).mT  # (pairs, size, tokens)
        features = [
            convolve(pad(channels, ((width - 1) // 2, width // 2)))
            for width, convolve in zip(self.widths, self.by_width, strict=True)
        ]
        return torch.cat(features, 1).mT  # (pairs, tokens, filters × widths)


class Additive(nn.Module):
    """The attention scores wᵀ tanh(W [token; query]).

    The two are mixed inside the tanh: a query that only added to each score would cancel in the softmax.
    """

    def __init__(self, size: int, query_size: int, hidden: int) -> None:
        super().__init__()
        self.token, self.query = nn.Linear(size, hidden, bias=False), nn.Linear(query_size, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)

    def forward(self, tokens: Tokens, query: Tensor) -> Tensor:
        return self.score((self.token(tokens.vectors) + self.query(query)[:, None]).tanh())[:, :, 0]


class Bilinear(nn.Module):
    """The attention scores tokenᵀ W query."""

    def __init__(self, size: int, query_size: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_size, size, bias=False)

    def forward(self, tokens: Tokens, query: Tensor) -> Tensor:
        return (tokens.vectors @ self.query(query)[:, :, None])[:, :, 0]
