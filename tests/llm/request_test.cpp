#include <boost/json.hpp>

#include "dialects.hpp"
#include "llm/counting.hpp"

namespace sluice::llm {
namespace {

using enum Endpoint;

TEST_CASE("a chat prompt costs three tokens a message, its text, and three more") {
  const std::string body = R"({"model":"gpt-4o","messages":[{"role":"system","content":"Be brief."},
      {"role":"user","content":[{"type":"text","text":"Hello, world!"}]}],"max_tokens":400})";
  const MeteredRequest request = metered(Chat, body);
  CHECK(request.inputTokens == (3 + 1 + 3) + (3 + 1 + 4) + 3);
  CHECK(request.model == "gpt-4o");
  CHECK(request.maxOutput == 400);
  CHECK(request.choices == 1);
  CHECK_FALSE(request.isRough);
  CHECK_FALSE(request.stream);
  CHECK(request.editedBody.empty());
}

TEST_CASE("a system prompt costs the same in every dialect") {
  const auto chat = metered(
      Chat,
      R"({"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"hello"}]})");
  CHECK(metered(Responses, helloBody(Responses, R"("instructions":"Be brief.")")).inputTokens ==
        chat.inputTokens);
  CHECK(metered(Messages, helloBody(Messages, R"("system":"Be brief.")")).inputTokens ==
        chat.inputTokens);
  CHECK(
      metered(
          Messages,
          helloBody(
              Messages,
              R"("system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}])"))
          .inputTokens == chat.inputTokens);
}

TEST_CASE("the model chooses the vocabulary, wherever it stands in the body") {
  const auto result =
      meterRequest(Embeddings, R"({"input":"申请奖学金的截止日期是什么时候？","model":"old"})",
                   [](std::string_view model) {
                     return model == "old" ? TokenizerKind::Cl100kBase : TokenizerKind::O200kBase;
                   });
  CHECK(std::get<MeteredRequest>(result).inputTokens == 20);
  CHECK(std::get<MeteredRequest>(result).tokenizer == TokenizerKind::Cl100kBase);
  CHECK(modelOf(R"({"input":1,"model":"old"})") == "old");
  CHECK(modelOf("not JSON").empty());
}

TEST_CASE("prompts come as a text, texts, token ids or lists of ids") {
  const auto [value, tokens, prompts] =
      GENERATE(table<std::string, int, int>({{R"("Hello, world!")", 4, 1},
                                             {R"(["Hello, world!","hello"])", 5, 2},
                                             {"[5,6,7]", 3, 1},
                                             {"[[1,2],[3],[4,5,6]]", 6, 3}}));
  const auto completion = metered(Completions, R"({"n":2,"best_of":3,"prompt":)" + value + "}");
  CHECK(completion.inputTokens == tokens);
  CHECK(completion.choices == 3 * prompts);
  const auto embedding = metered(Embeddings, R"({"input":)" + value + "}");
  CHECK(embedding.inputTokens == tokens);
  CHECK(embedding.prompts == prompts);
  CHECK(embedding.choices == 1);
  CHECK(embedding.maxOutput == 0);
}

TEST_CASE("the largest spelling of the cap holds") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const auto cap = [&](const std::string& members) {
    return metered(endpoint, helloBody(endpoint, members)).maxOutput;
  };
  CHECK(cap(R"("max_tokens":1,"max_completion_tokens":10000)") == 10'000);
  CHECK(cap(R"("max_tokens":10000,"max_completion_tokens":1)") == 10'000);
  CHECK(cap(R"("max_tokens":1,"n_predict":500)") == 500);
  CHECK(cap(R"("max_tokens":7,"max_completion_tokens":null)") == 7);
  CHECK(cap(R"("max_tokens":1e3)") == 1000);
  CHECK(cap(R"("max_tokens":0)") == 0);
  CHECK(cap(R"("max_tokens":99999999999999999999999)") == 1'000'000'000'000);
  CHECK_FALSE(cap(R"("max_tokens":1,"n_predict":-1)"));
  CHECK_FALSE(cap(""));
  CHECK(cap(R"("max_output_tokens":9)").has_value() == (endpoint == Responses));
}

TEST_CASE("choices multiply in every spelling, and cannot overflow") {
  CHECK(metered(Chat, helloBody(Chat, R"("n":4)")).choices == 4);
  CHECK(metered(Chat, helloBody(Chat, R"("n":1,"n_cmpl":5)")).choices == 5);
  CHECK(metered(Completions, R"({"prompt":["a","b"],"n":1e300})").choices == 1'000'000);
}

TEST_CASE("the user is the first of safety_identifier, user and metadata.user_id") {
  const Endpoint endpoint = GENERATE(from_range(kMetered));
  const auto user = [&](const std::string& members) {
    return metered(endpoint, helloBody(endpoint, members)).user;
  };
  CHECK(user(R"("metadata":{"user_id":"c"},"user":"b","safety_identifier":"a")") == "a");
  CHECK(user(R"("metadata":{"user_id":"c"},"user":"b","safety_identifier":null)") == "b");
  CHECK(user(R"("metadata":{"user_id":"c"},"user":"")") == "c");
  CHECK(user("").empty());
}

TEST_CASE("tools, their calls, their results and reasoning are counted") {
  const auto [endpoint, shape] = GENERATE(table<Endpoint, std::string>({
      {Chat, R"({"tools":[{"type":"function","function":{"name":"f","description":"@"}}]})"},
      {Chat, R"({"response_format":{"type":"json_schema","json_schema":{"description":"@"}}})"},
      {Chat,
       R"({"messages":[{"content":null,"tool_calls":[{"function":{"name":"f","arguments":"@"}}]}]})"},
      {Chat, R"({"messages":[{"role":"tool","tool_call_id":"1","content":"@"}]})"},
      {Chat, R"({"messages":[{"reasoning_content":"@"}]})"},
      {Chat, R"({"messages":[{"content":[{"type":"image_url","text":"@"}]}]})"},
      {Chat, R"({"messages":[{"Content":"data:;base64,@"}]})"},
      {Completions, R"({"prompt":"a","suffix":"@"})"},
      {Responses, R"({"input":[{"type":"function_call","name":"f","arguments":"@"}]})"},
      {Responses, R"({"input":[{"type":"function_call_output","output":"@"}]})"},
      {Responses,
       R"({"input":[{"type":"future","schema":{"name":{"text":{"content":[1,"@"]}}}}]})"},
      {Messages, R"({"tools":[{"name":"f","input_schema":{"description":"@"}}]})"},
      {Messages, R"({"messages":[{"content":[{"type":"tool_use","input":{"image_url":"@"}}]}]})"},
      {Messages,
       R"({"messages":[{"content":[{"type":"tool_result","content":[{"type":"text","text":"@"}]}]}]})"},
      {Messages,
       R"({"messages":[{"content":[{"type":"document","source":{"type":"text","data":"@"}}]}]})"},
  }));
  const auto tokensWith = [endpoint = endpoint, shape = shape](int words) {
    std::string text;
    while (words-- > 0) text += " word";
    return metered(endpoint, std::string(shape).replace(shape.find('@'), 1, text)).inputTokens;
  };
  INFO(shape);
  CHECK(tokensWith(1001) - tokensWith(1) == 1000);
}

TEST_CASE("media is priced as media wherever it is nested") {
  const auto [endpoint, part, price] = GENERATE(table<Endpoint, std::string, int>({
      {Chat, R"({"type":"image_url","image_url":{"url":"data:image/png;base64,@"}})", 800},
      {Chat, R"({"type":"input_audio","input_audio":{"data":"@","format":"wav"}})", 800},
      {Chat, R"({"type":"file","file":{"filename":"a.pdf","file_data":"@"}})", 2000},
      {Chat, R"({"type":"video_url","video_url":{"url":"data:video/mp4;base64,@"}})", 4000},
      {Chat, R"({"images":["@","b"]})", 1600},
      {Chat, R"({"type":"future","picture":{"href":"data:image/png;base64,@"}})", 800},
      {Embeddings, R"({"type":"image_url","image_url":{"url":"data:image/png;base64,@"}})", 800},
      {Responses, R"({"type":"input_image","image_url":"data:image/png;base64,@","file_id":null})",
       800},
      {Responses,
       R"({"type":"function_call_output","output":[{"type":"input_file","file_data":"@"}]})", 2000},
      {Responses,
       R"({"type":"computer_call_output","output":{"image_url":"data:image/png;base64,@"}})", 800},
      {Responses, R"({"type":"image_generation_call","result":"@"})", 800},
      {Messages,
       R"({"type":"image","source":{"type":"base64","media_type":"image/png","data":"@"}})", 800},
      {Messages,
       R"({"type":"tool_result","content":[{"source":{"data":"@","type":"base64"},"type":"image"}]})",
       800},
      {Messages, R"({"type":"document","source":{"type":"base64","data":"@"}})", 2000},
      {Messages,
       R"({"type":"document","source":{"type":"content","content":[{"type":"image","source":{"type":"base64","data":"@"}}]}})",
       800},
      {Messages, R"({"type":"redacted_thinking","data":"@"})", 0},
  }));
  INFO(part);
  const std::string filled =
      std::string(part).replace(part.find('@'), 1, std::string(2'000'000, 'Q'));
  const std::string key = endpoint == Responses ? "input" : "messages";
  const auto request =
      metered(endpoint, "{\"" + key + R"(":[{"role":"user","content":[)" + filled + "]}]}");
  CHECK(request.inputTokens == 3 + 1 + price + 3);
  CHECK(request.isRough);
}

TEST_CASE("context that only the server sees makes a count rough") {
  CHECK(metered(Responses, helloBody(Responses, R"("previous_response_id":"resp_1")")).isRough);
  CHECK(metered(Responses, helloBody(Responses, R"("tools":[{"type":"web_search"}])")).isRough);
  CHECK_FALSE(
      metered(Responses,
              helloBody(Responses, R"("previous_response_id":null,"tools":[{"type":"function"}])"))
          .isRough);
}

TEST_CASE("a repeated, mistyped or negative field is named in every dialect") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const auto [members, field] = GENERATE(table<std::string, std::string>({
      {R"("max_tokens":1,"max_tokens":9000)", "max_tokens"},
      {R"("max_tokens":1,"max_\u0074okens":9000)", "max_tokens"},
      {R"("max_tokens":null,"max_tokens":9000)", "max_tokens"},
      {R"("max_tokens":1,"Max_Tokens":9000)", "max_tokens"},
      {R"("max_to\u212aen\u017f":9000)", "max_tokens"},
      {R"("max_tokens":-1)", "max_tokens"},
      {R"("max_tokens":-1e999)", "max_tokens"},
      {R"("max_tokens":"10")", "max_tokens"},
      {R"("max_tokens":1.5)", "max_tokens"},
      {R"("n_predict":-2)", "n_predict"},
      {R"("model":"a","model":"b")", "model"},
      {R"("model":4)", "model"},
      {R"("stream":"true")", "stream"},
      {R"("user":["a"])", "user"},
      {R"("user":")" + std::string(kMaxNameBytes + 1, 'a') + '"', "user"},
      {R"("metadata":{"user_id":"a","user_id":"b"})", "metadata.user_id"},
      {R"("metadata":"a")", "metadata"},
  }));
  const BadRequest bad = refused(endpoint, helloBody(endpoint, members));
  CHECK(bad.field == field);
  CHECK_THAT(bad.message, hasText("'" + field + "'"));
}

TEST_CASE("a fault in the input is named by its path") {
  const auto [endpoint, body, field] = GENERATE(table<Endpoint, std::string, std::string>({
      {Chat, R"({"messages":[],"messages":[]})", "messages"},
      {Chat, R"({"messages":"hello"})", "messages"},
      {Chat, R"({"messages":[{},"hello"]})", "messages[1]"},
      {Chat, R"({"messages":[{"content":5}]})", "messages[0].content"},
      {Chat, R"({"messages":[{"content":"a","content":"b"}]})", "messages[0].content"},
      {Chat, R"({"messages":[{"content":[{"text":{}}]}]})", "messages[0].content[0].text"},
      {Chat, R"({"messages":[{"<b>":{"text":"a","text":"b"}}]})", "messages[0].*.text"},
      {Chat, R"({"messages":[{"":{"text":"a","text":"b"}}]})", "messages[0].*.text"},
      {Chat, R"({"n":0})", "n"},
      {Chat, R"({"tools":{}})", "tools"},
      {Chat, R"({"stream_options":{"include_usage":true,"include_usage":false}})",
       "stream_options.include_usage"},
      {Completions, R"({"prompt":5})", "prompt"},
      {Completions, R"({"prompt":[1,"a"]})", "prompt[1]"},
      {Embeddings, R"({"input":[[1],[2,-3]]})", "input[1][1]"},
      {Embeddings, R"({"input":"a","input":"b"})", "input"},
      {Responses, R"({"input":{}})", "input"},
      {Responses, R"({"max_output_tokens":-5})", "max_output_tokens"},
      {Messages, R"({"system":true})", "system"},
      {Messages, R"({"messages":[{"content":[{"source":{"type":"url","type":"text"}}]}]})",
       "messages[0].content[0].source.type"},
  }));
  CHECK(refused(endpoint, body).field == field);
}

TEST_CASE("a body that is not a JSON object is refused with the cause") {
  const auto [body, cause] = GENERATE(table<std::string, std::string>({
      {"", "no body"},
      {"[]", "must be a JSON object"},
      {"prompt=hello", "not valid JSON"},
      {R"({"prompt":"a",})", "not valid JSON"},
      {R"({"prompt":"a"}{})", "not valid JSON"},
      {R"({"prompt":"a)", "never closed"},
      {"{\"prompt\":\"a\nb\"}", "line break"},
      {"{\"prompt\":\"\xe9\"}", "UTF-8"},
      {R"({"prompt":"\x"})", "escape"},
  }));
  CHECK_THAT(refused(Completions, body).message, hasText(cause));
}

TEST_CASE("nesting is bounded, in small and large bodies") {
  const std::string padding(GENERATE(0U, 2'000'000U), ' ');
  const auto nested = [&](std::size_t depth) {
    return R"({"messages":[{"content":)" + std::string(depth - 3, '[') + R"("a")" +
           std::string(depth - 3, ']') + "}]}" + padding;
  };
  CHECK(metered(Chat, nested(kMaxJsonDepth)).inputTokens == 7);
  CHECK_THAT(refused(Chat, nested(kMaxJsonDepth + 1)).message, hasText("nested more than 256"));
  CHECK_THAT(refused(Chat, nested(100'000)).message, hasText("nested more than 256"));
}

TEST_CASE("JSON that real clients send is taken as it is") {
  const auto cut = metered(Completions, R"({"prompt":"\udc00 \ud83d\ude00 \\ud83d \ud83d"})");
  CHECK(cut.inputTokens == tokensIn("\uFFFD 😀 \\ud83d \uFFFD"));
  CHECK(cut.editedBody.empty());
  CHECK(metered(Completions,
                R"({"seed":18446744073709552000,"x":1e999,"prompt":"99999999999999999999999"})")
            .inputTokens == 8);
  CHECK(metered(Completions, "\xEF\xBB\xBF{\"prompt\":\"a\"}\r\n").editedBody ==
        "{\"prompt\":\"a\"}\r\n");
}

TEST_CASE("a stream is made to report its usage") {
  const Endpoint endpoint = GENERATE(Chat, Completions);
  const auto [options, sent] = GENERATE(table<std::string, std::string>({
      {"", R"({"include_usage":true})"},
      {R"("stream_options":null,)", R"({"include_usage":true})"},
      {R"("stream_\u006fptions":{"include_usage":false,"x":[1]},)",
       R"({"include_usage":true,"x":[1]})"},
  }));
  const auto request = metered(endpoint, helloBody(endpoint, options + R"("stream":true)") + "\n");
  CHECK(request.hidesUsage);
  CHECK(request.editedBody == helloBody(endpoint, R"("stream":true,"stream_options":)" + sent));
}

TEST_CASE("a stream that reports its usage already is left alone") {
  const Endpoint endpoint = GENERATE(from_range(kStreamed));
  const bool mustAsk = endpoint == Chat || endpoint == Completions;
  const auto request = metered(
      endpoint,
      helloBody(endpoint, mustAsk ? R"("stream":true,"stream_options":{"include_usage":true})"
                                  : R"("stream":true)"));
  CHECK(request.stream);
  CHECK_FALSE(request.hidesUsage);
  CHECK(request.editedBody.empty());
}

TEST_CASE("a body's priority is removed, and every other byte kept") {
  const Endpoint endpoint = GENERATE(from_range(kMetered));
  const auto edited = [&](std::string_view body) { return metered(endpoint, body).editedBody; };
  CHECK(edited(R"({"priority":-9})") == "{}");
  CHECK(edited(R"({ "pri\u006frity" : [1,{}] , "t":0.70})") == R"({"t":0.70})");
  CHECK(edited(R"({"a":"\ud83d,}","priority":1,"b":{"priority":1e999}})") ==
        R"({"a":"\ud83d,}","b":{"priority":1e999}})");
}

TEST_CASE("a provider's counting call gets only the fields that it takes") {
  const auto [endpoint, path] = GENERATE(table<Endpoint, std::string_view>(
      {{Messages, kMessagesCountPath}, {Responses, kResponsesCountPath}}));
  const auto call =
      countCallFor(endpoint, helloBody(endpoint, R"("max_tokens":5,"model":"m","stream":true)"))
          .value();
  CHECK(call.path == path);
  CHECK(call.body == helloBody(endpoint, R"("model":"m")"));
  CHECK(readCount(call, R"({"input_tokens":14})") == 14);
  CHECK_FALSE(readCount(call, R"({"input_tokens":-1})"));
  CHECK_FALSE(readCount(call, "<html>"));
}

TEST_CASE("one call to /tokenize suits vLLM and llama-server") {
  const auto call = countCallFor(Chat, helloBody(Chat, R"("model":"m","n":2)")).value();
  CHECK(call.path == "/tokenize");
  CHECK(boost::json::parse(call.body) ==
        boost::json::parse(
            helloBody(Chat, R"("model":"m","add_special":true,"content":"user\nhello")")));
  CHECK(readCount(call, R"({"count":30,"tokens":[1]})") == 30);
  CHECK(readCount(call, R"({"tokens":[1,2,3,4]})") == 4 + 3 + 3);

  CHECK(boost::json::parse(countCallFor(Embeddings, R"({"input":["a","b"]})").value().body)
            .at("prompt") == "a\nb");
  CHECK_FALSE(countCallFor(Completions, R"({"prompt":[1,2,3]})"));
}

}  // namespace
}  // namespace sluice::llm
