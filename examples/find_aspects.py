"""Find and judge the aspects of a few sentences with an `absa` model: python examples/find_aspects.py MODEL"""

import sys

from transformers import logging, pipeline

SENTENCES = [
    "The salmon is tasty while the waiter is very rude",
    "Gorgeous screen, but the battery dies before noon.",
    "Our room was spotless and the staff were wonderful.",
    "We drove up on a Thursday.",
]

logging.disable_progress_bar()
absa = pipeline("aspect-sentiment", model=sys.argv[1], trust_remote_code=True)
for sentence, aspects in zip(SENTENCES, absa(SENTENCES), strict=True):
    print(f"\n{sentence}")
    for aspect in aspects:
        name = aspect.get("term") or f"({aspect['category']})"
        print(f"  {name:16}{aspect['label']:10}{aspect['score']:.0%}")
    if not aspects:
        print("  no aspects")
