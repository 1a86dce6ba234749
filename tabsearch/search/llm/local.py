"""A transformers model that runs on this machine."""

import time
from functools import cached_property, partial
from typing import Any

from tabsearch.errors import ModelError
from tabsearch.search.llm.chat import Chat, Prompt, Reply


class LocalChat(Chat):
    def _load(self, class_name: str, **options: str) -> Any:
        import transformers

        transformers.logging.disable_progress_bar()
        loader = getattr(transformers, class_name)
        try:
            return loader.from_pretrained(self.settings.model, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            raise ModelError(
                f"{self.settings.model} cannot be loaded as a transformers model. If it runs at an "
                f"endpoint, set TABSEARCH_LLM_URL. The cause: {str(error).splitlines()[0]}"
            ) from error

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("AutoTokenizer")

    @cached_property
    def _model(self) -> Any:
        import torch

        device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        return self._load("AutoModelForCausalLM", dtype="auto").to(device)

    @cached_property
    def context(self) -> int:
        own = getattr(self._load("AutoConfig"), "max_position_embeddings", self.settings.context)
        return min(self.settings.context, own)

    def _tokens(self, prompt: Prompt) -> list[int]:
        from jinja2 import TemplateError

        tokenizer, both = self._tokenizer, f"{prompt.instructions}\n\n{prompt.text}"
        if not tokenizer.chat_template:  # A base model, such as the paper's GPT-2.
            text = f"{both}\n\nAnswer: {prompt.opening}".rstrip()
            return tokenizer(text, verbose=False)["input_ids"]
        write = partial(tokenizer.apply_chat_template, add_generation_prompt=True, tokenize=False)
        try:
            text = write(prompt.messages())
        except TemplateError:  # Some templates refuse a system message.
            text = write([{"role": "user", "content": both}])
        text += prompt.opening
        return tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]

    def prompt_tokens(self, prompt: Prompt) -> int:
        return len(self._tokens(prompt))

    def complete(self, prompt: Prompt) -> Reply:
        import torch

        model, started = self._model, time.process_time()
        tokens = torch.tensor([self._tokens(prompt)], device=model.device)
        (output,) = model.generate(
            tokens,
            attention_mask=torch.ones_like(tokens),
            max_new_tokens=prompt.reply_tokens,
            do_sample=False,
            pad_token_id=self._tokenizer.eos_token_id,
        )
        reply = output[tokens.shape[1] :]
        text = prompt.opening + self._tokenizer.decode(reply, skip_special_tokens=True)
        is_cut_off = len(reply) >= prompt.reply_tokens
        return Reply(text, is_cut_off, len(output), time.process_time() - started)
