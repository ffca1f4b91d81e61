"""What the datasheet tells of a language model: its facts, its sentences in the methods, and its section."""

from collections.abc import Iterator, Mapping
from typing import Any

from seekers_gui.core.corpus.audits import Agreement
from seekers_gui.core.corpus.filters import iso_time
from seekers_gui.core.llm import Exam
from seekers_gui.core.wording import counted
from seekers_gui.store.database import Database
from seekers_gui.store.learning import llm

Facts = Mapping[str, Any]


def llm_facts(db: Database, circumstances: Facts) -> dict[str, Any] | None:
    """Returns None unless some answer of a model counts."""
    work, used = circumstances.get("llm_work", {}), llm.prompts(db)
    prompts = []
    for prompt_hash in (one for one in used if one in work):
        prompt, done = used[prompt_hash].prompt, work[prompt_hash]
        words = llm.words_for(db, prompt, with_openings=False)
        prompts.append(
            {
                "hash": prompt_hash,
                "model": prompt.model,
                "version": used[prompt_hash].version,
                "server": prompt.place,
                "first_at": iso_time(done["first_at"]),
                "last_at": iso_time(done["last_at"]),
                "pages": done["pages"],
                "links": done["links"],
                "exam": Exam(tuple(used[prompt_hash].exam.values())).sentence,
                "for_pages": prompt.text(words, for_links=False),
                "for_links": prompt.text(words, for_links=True),
            }
        )
    if not prompts:
        return None
    accepted, rejected = llm.count_decided(db)
    return {
        "pages_accepted": accepted,
        "pages_rejected": rejected,
        "links": sum(prompt["links"] for prompt in prompts),
        "tokens": circumstances["llm_tokens"],
        "prompts": prompts,
    }


def llm_sentences(facts: Facts, dates: str, models: str) -> Iterator[str]:
    decided = facts["pages_accepted"] + facts["pages_rejected"]
    yield (
        f"A language model ({models}), prompted with our topic and examples {dates}, judged "
        f"{counted(facts['links'], 'link')} to steer the crawl. It decided {counted(decided, 'page')} in place of the "
        f"classifier, and accepted {facts['pages_accepted']:,} of them. Its answers also trained the classifier, and "
        "our labels overruled it. The datasheet gives the prompts in full."
    )


def agreement_sentence(audit: Facts) -> str:
    pair = audit["llm_agreement"]
    if not pair:
        return "The language model had decided none of the sampled pages."
    agreed = (
        f"The language model agreed with the coders on {pair['agreed']:,} of the "
        f"{counted(pair['items'], 'sampled page')} that it had decided"
    )
    if pair["kappa"] is None:
        return f"{agreed}."
    return f"{agreed}; Cohen's κ = {Agreement(**pair).kappa_in_words}."
