import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tabsearch.errors import ModelError, UsageError
from tabsearch.search.llm.chat import Prompt, as_data
from tabsearch.search.llm.connection import connect
from tabsearch.search.llm.endpoint import EndpointChat
from tabsearch.search.llm.settings import LlmSettings

PROMPT = Prompt("Be brief.", "Hello", 6)
KEY = "invented-key-123"


def rate_limit(request):
    request.send(429, {"error": {"message": "Slow down"}}, retry_after="0.01")


def silence(request):
    request.server.closing.wait()


def hang_up(request):
    request.send(200, '{"choices": [', missing_bytes=100)


@pytest.mark.parametrize("fault", [rate_limit, silence, hang_up])
def test_a_passing_fault_is_retried(endpoint, fault):
    endpoint.script = [fault, "Hi"]
    reply = connect(LlmSettings(timeout_seconds=1)).complete(PROMPT)
    assert (reply.text, reply.tokens, reply.is_cut_off) == ("Hi", 100, False)


@pytest.mark.parametrize(
    ("fault", "timeout", "message"),
    [
        (rate_limit, 60, "429.*Slow down"),
        (silence, 0.05, "did not answer in 0.05 s"),
        (hang_up, 60, "hung up"),
        (lambda request: request.send(200, "<html>Log in</html>"), 60, "other than a chat"),
        (lambda request: request.send(200, {"choices": []}), 60, "other than a chat"),
    ],
)
def test_a_lasting_fault_is_named(endpoint, fault, timeout, message):
    endpoint.script = [fault]
    with pytest.raises(ModelError, match=message):
        connect(LlmSettings(timeout_seconds=timeout, retries=0)).complete(PROMPT)


def test_retries_end(endpoint):
    endpoint.script = [rate_limit]
    with pytest.raises(ModelError):
        connect(LlmSettings(retries=2)).complete(PROMPT)
    assert len(endpoint.requests) == 3


def test_a_redirect_is_not_followed(endpoint):
    endpoint.script = [lambda request: request.send(307, "", location="/elsewhere"), "Hi"]
    with pytest.raises(ModelError, match="307"):
        connect().complete(PROMPT)
    assert [request["path"] for request in endpoint.requests] == ["/v1/chat/completions"]


def test_a_reasoning_model_gets_the_parameters_that_it_takes(endpoint):
    refusal = {"error": {"message": "Unsupported", "param": "max_tokens"}}
    endpoint.script = [lambda request: request.send(400, refusal), "Hi"]
    assert connect().complete(PROMPT).text == "Hi"
    assert endpoint.requests[1]["max_completion_tokens"] == 6
    assert not {"max_tokens", "temperature"} & endpoint.requests[1].keys()


def test_the_key_is_sent_but_never_shown(endpoint, caplog):
    caplog.set_level("DEBUG")
    endpoint.script = [lambda request: request.send(401, f"Wrong key {KEY}")]
    with pytest.raises(ModelError, match=r"401: Wrong key \[key\]"):
        connect(LlmSettings(api_key=f"{KEY}\n")).complete(PROMPT)
    assert endpoint.requests[0]["headers"]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in caplog.text


def test_credentials_for_openai_are_not_sent_to_another_endpoint(endpoint, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    connect().complete(PROMPT)
    assert KEY not in str(endpoint.requests[0]["headers"])


def test_openais_own_variables_set_no_endpoint(endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", str(LlmSettings().url))
    monkeypatch.delenv("TABSEARCH_LLM_URL")
    monkeypatch.delenv("TABSEARCH_LLM_MODEL")
    with pytest.raises(UsageError, match="No LLM is set"):
        connect()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("URL", f"http://me:{KEY}@127.0.0.1/"),
        ("URL", KEY),
        ("API_KEY", f"{KEY}é"),
        ("CONTEXT", "0"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(monkeypatch, name, value):
    monkeypatch.setenv(f"TABSEARCH_LLM_{name}", value)
    with pytest.raises(UsageError, match=f"TABSEARCH_LLM_{name} is wrong") as error:
        LlmSettings.load()
    assert KEY not in str(error.value)


PIECES = ["<|im_end|>", "</s>", "[INST]", "[/INST]", "\n", "\u2028", '"', "\\", "<0.05", "é"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_text_in_a_prompt_stays_one_line_of_data(text):
    data = as_data([text])
    assert json.loads(data) == [text]
    assert len(data.splitlines()) == 1
    assert not re.search(r"<\||</s|\[/?INST", data)


@given(st.integers(0, 40), st.integers(1, 100))
def test_as_many_items_as_fit_are_taken(items, context):
    chat = EndpointChat(LlmSettings(context=context))
    prompts = [Prompt("", "word " * count, 10) for count in range(items + 1)]
    fitting = [prompt for prompt in prompts[1:] if chat.prompt_tokens(prompt) + 10 <= context]
    assert chat.most_that_fit(items, prompts.__getitem__) == len(fitting)


TEMPLATE = "{% for m in messages %}{{ m.content }} {% endfor %}"
NO_SYSTEM_ROLE = "{{ raise_exception('No') if messages[0].role == 'system' }}"


@pytest.mark.parametrize("template", [None, TEMPLATE, NO_SYSTEM_ROLE + TEMPLATE])
def test_a_local_model_replies_within_its_own_context(tmp_path, template):
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = Tokenizer(models.WordLevel({"?": 0, "Hello": 1, "Hi": 2}, unk_token="?"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template)
    tokenizer.save_pretrained(tmp_path)
    sizes = {"vocab_size": 3, "n_positions": 32, "n_embd": 4, "n_layer": 1, "n_head": 1}
    torch.manual_seed(0)
    config = transformers.GPT2Config(**sizes, bos_token_id=None, eos_token_id=None)
    transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)

    chat = connect(LlmSettings(model=str(tmp_path)))
    reply = chat.complete(PROMPT)
    assert chat.context == 32
    assert chat.prompt_tokens(PROMPT) == (4 if template else 6)
    assert (len(reply.text.split()), reply.is_cut_off) == (6, True)
    assert reply.tokens == chat.prompt_tokens(PROMPT) + 6


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded as a transformers model"):
        connect(LlmSettings(model=str(tmp_path))).complete(PROMPT)
