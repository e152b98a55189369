name: weir
description: Shortens large tool results to digests, follows the whole output of commands, and prunes old results
provides_hooks:
  - transform_tool_result
  - pre_api_request
  - post_api_request
  - pre_llm_call
  - on_session_reset
  - on_session_finalize
provides_middleware:
  - tool_execution
  - llm_request
