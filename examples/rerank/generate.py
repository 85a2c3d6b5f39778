"""Translate standard input with a Hugging Face model, and print n-best lists as JSON Lines.

It needs `pip install torch transformers`, and does not import groundmt.
"""

import argparse
import json
import sys

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google/flan-t5-small")
    parser.add_argument("--prompt", default="Translate German to English: ")
    parser.add_argument("--beams", type=int, default=16)
    parser.add_argument("--max-tokens", type=int, default=24)
    options = parser.parse_args()

    tokenizer = AutoTokenizer.from_pretrained(options.model)
    model = AutoModelForSeq2SeqLM.from_pretrained(options.model)
    for number, line in enumerate(sys.stdin):
        found = model.generate(
            **tokenizer(options.prompt + line.strip(), return_tensors="pt"),
            num_beams=options.beams,
            num_return_sequences=options.beams,
            max_new_tokens=options.max_tokens,
            early_stopping=True,
            output_scores=True,
            return_dict_in_generate=True,
        )
        texts = tokenizer.batch_decode(found.sequences, skip_special_tokens=True)
        for text, score in zip(texts, found.sequences_scores.tolist(), strict=True):
            print(json.dumps({"id": number, "text": text, "score": score}), flush=True)


if __name__ == "__main__":
    main()
