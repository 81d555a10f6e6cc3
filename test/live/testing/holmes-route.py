"""POST /api/chat over the holmesgpt package, which ships everything of HolmesGPT but its server: holmes-route.py PORT."""

import sys

import uvicorn
from fastapi import FastAPI, HTTPException
from holmes.config import Config
from holmes.core.conversations import build_chat_messages
from holmes.core.models import ChatRequest, ChatResponse
from holmes.core.tools import PrerequisiteCacheMode, ToolsetTag

config = Config.load_from_env()
app = FastAPI()


def agent(model=None):
    return config.create_toolcalling_llm(
        toolset_tag_filter=[ToolsetTag.CORE, ToolsetTag.CLUSTER],
        enable_all_toolsets_possible=False,
        prerequisite_cache=PrerequisiteCacheMode.DISABLED,
        reuse_executor=True,
        model=model,
    )


@app.get("/toolsets")
def toolsets():
    return sorted(toolset.name for toolset in agent().tool_executor.enabled_toolsets)


@app.post("/api/chat")
def chat(request: ChatRequest) -> ChatResponse:
    try:
        ai = agent(request.model)
        extra = request.additional_system_prompt
        messages = build_chat_messages(request.ask, request.conversation_history, ai, config, additional_system_prompt=extra)
        done = ai.call(messages, request.response_format)
    except Exception as error:
        raise HTTPException(500, str(error)) from error
    return ChatResponse(
        analysis=done.result, tool_calls=done.tool_calls, conversation_history=done.messages, metadata=done.metadata
    )


uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
