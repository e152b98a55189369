import json
import os
import re
from unittest.mock import patch

from support import PluginCase, module, routine

LIMIT = 20_000


class Agent:
    """What the plugin reads of Hermes' agent. The compressor is Hermes' own, without its look-up of the model."""

    session_id = "s"
    api_mode = "chat_completions"
    tools = None

    def __init__(self):
        compressor = module("internals").compressor_class()
        self.context_compressor = compressor.__new__(compressor)
        vars(self.context_compressor).update(
            threshold_tokens=LIMIT,
            last_real_prompt_tokens=0,
            last_rough_tokens_when_real_prompt_fit=0,
            last_compression_rough_tokens=0,
            awaiting_real_usage_after_compression=False,
            api_mode=self.api_mode,
        )


def history(count=8):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Fix it"}]
    for number in range(count):
        function = {"name": "terminal", "arguments": json.dumps({"command": f"make {number}"})}
        result = json.dumps({"output": routine(250 + number), "exit_code": 0})
        messages.append(
            {"role": "assistant", "content": "", "tool_calls": [{"id": f"c{number}", "function": function}]}
        )
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": result})
    return messages


class PruningTest(PluginCase):
    def begin(self, **settings):
        self.load(**settings).pre_llm_call(session_id="s")
        self.agent = Agent()

    def defers(self):
        return self.agent.context_compressor.should_defer_preflight_to_real_usage(2 * LIMIT)

    def build(self, messages):
        """Takes the steps of Hermes' loop. Returns whether compaction was put off, and the messages that are sent."""
        from agent import agent_runtime_helpers as helpers

        helpers.repair_message_sequence_with_cursor(self.agent, [])
        request = {"messages": helpers.drop_thinking_only_and_merge_users(messages)}
        is_deferred = self.defers()
        answer = self.ctx.llm_request(request=request, api_mode=self.agent.api_mode, session_id="s", api_request_id="r")
        return is_deferred, (answer["request"] if answer else request)["messages"]

    def test_the_sentences_join_the_first_message_in_each_of_its_forms(self):
        self.begin()
        marked = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}
        first, user = history(0)
        text = self.build([{**first, "role": "developer"}, user])[1][0]["content"]
        self.assertRegex(text, "^Be brief.\n\nWeir ")
        self.assertEqual(self.build([{**first, "content": [marked]}])[1][0]["content"], [{**marked, "text": text}])
        self.assertEqual(self.build([{**first, "content": text}])[1][0]["content"], text)
        self.assertEqual(self.build([user])[1], [user])

    def test_an_image_and_the_words_of_the_user_stay(self):
        self.begin()
        from agent.prompt_builder import format_steer_marker

        messages = history()
        image = {"type": "image_url", "image_url": {"url": "data:,"}}
        messages[3]["content"] = [{"type": "text", "text": messages[3]["content"]}, image]
        messages[5]["content"] += format_steer_marker("Leave the tests alone")
        is_deferred, sent = self.build(messages)
        self.assertTrue(is_deferred)
        self.assertEqual(sent[1:7], messages[1:7])
        self.assertRegex(sent[7]["content"], r"^\[weir: .*make 2")

    def test_on_another_backend_a_record_names_a_path_there(self):
        self.enterContext(patch.dict(os.environ, TERMINAL_ENV="ssh"))
        self.begin()
        name = re.search(r"saved as /tmp/weir-\w{8}/(weir-\w+\.txt)", self.build(history())[1][3]["content"])[1]
        self.assertTrue((self.folder / "cache" / "weir" / name).is_file())

    def test_the_intent_is_what_the_user_wrote(self):
        self.begin()
        messages = [*history(), {"role": "user", "content": "Go on"}]
        self.build(messages)
        self.ctx.pre_api_request(session_id="s", api_request_id="r", user_message="Fix it", conversation_history=[])
        self.call("terminal", {"command": "true"}, {"output": ""})
        self.assertEqual(self.ctx.pre_llm_call.__self__._contexts.get("s").intent, "Fix it")

    def test_without_an_answer_hermes_compacts_and_the_results_stay(self):
        self.begin()
        self.assertTrue(self.build(history())[0])
        late = module("faults").EngineError("the engine did not answer prune in time")
        with patch.object(module("engine").Engine, "call", side_effect=late), self.assertLogs("weir"):
            is_deferred, sent = self.build(history())
        self.assertEqual((is_deferred, sent[1:]), (False, history()[1:]))

    def test_usage_from_before_an_undo_prunes_nothing(self):
        self.begin()
        self.build(history(5))
        self.agent.context_compressor.last_real_prompt_tokens = LIMIT - 4000
        self.assertEqual(self.build(history(4))[1][1:], history(4)[1:])

    def test_another_api_mode_is_left_alone(self):
        self.begin()
        self.agent.api_mode = self.agent.context_compressor.api_mode = "anthropic_messages"
        with self.assertLogs("weir"):
            self.assertFalse(self.defers())
            self.assertEqual(self.build(history()), (False, history()))

    def test_a_hermes_that_never_shows_its_request_compacts(self):
        self.begin()
        self.assertEqual([self.defers() for _ in range(3)], [True, False, False])

    def test_an_unload_removes_the_wrappers(self):
        self.begin()
        self.doCleanups()
        self.assertFalse(hasattr(self.agent.context_compressor.should_defer_preflight_to_real_usage, "__wrapped__"))
