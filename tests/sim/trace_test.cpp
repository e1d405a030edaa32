#include "sim/trace/trace.hpp"

#include "support/catch.hpp"

namespace sluice::sim {
namespace {

/// Each arrival as milliseconds:input:output.
std::string spelled(const std::string& file) {
  std::string text;
  for (const Scripted& arrival : parseTrace(file, "t").arrivals) {
    text += std::to_string(arrival.at / 1ms) + ':' + std::to_string(*arrival.input) + ':' +
            std::to_string(*arrival.output) + ' ';
  }
  return text;
}

std::string withTimes(const std::string& first, const std::string& second) {
  return "time;input;output\n" + first + ";4808;10\n" + second + ";34;7\n";
}

constexpr const char* kTwoArrivals = "0:4808:10 1500:34:7 ";

TEST_CASE("a trace reads the same however it was saved") {
  const std::string file = GENERATE(
      "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-11-16 18:17:03.9799600,4808,10\n"
      "2023-11-16 18:17:05.4799600,34,7",
      R"({"timestamp": 0, "input_length": 4808, "output_length": 10, "hash_ids": [0, 1]})"
      "\r\n\r\n"
      R"({"output_length": 7, "timestamp": 1500, "input_length": 34})",
      "\xEF\xBB\xBF"
      "Time (s);Prompt Tokens;Completion Tokens\r\n0;4.808;10\r\n;;\r\n1,5;34,00;7\r\n\r\n",
      "Traffic export, November\n\n\"Time (ms)\",\"input\",\"output\",note\n"
      "0,\"4,808\",10,\"two\nlines, \"\"quoted\"\"\"\n1500, 34 , 7\n",
      "sep=\t\rOUTPUT_TOKENS\tINPUT_TOKENS\tts\r7\t34\t1700000001.5\r10\t4 808\t1700000000\r",
      "date,time,input,output\n2023-11-16,23:59:59,4.808E+03,10\n2023-11-17,00:00:00.5,34,7",
      "// exported\r[\r{\"time_s\": 0, \"input\": 4808, \"output\": 10, \"user\": null},\r"
      "{\"time_s\": 1.5, \"input\": \"34\", \"output\": 7}\r]",
      "time_s,input,output\n# first hour\n0,4808,10\n1.5,34,7\nTotal,4842,17",
      "timestamp,input,output\n1700000000000,4808,10\ntimestamp,input,output\n1700000001500,34,7");
  CAPTURE(file);
  CHECK(spelled(file) == kTwoArrivals);
}

TEST_CASE("a trace in UTF-16 is read") {
  std::string wide = "\xFF\xFE";
  for (const char c : withTimes("10:00:00", "10:00:01.5")) wide += {c, '\0'};
  CHECK(spelled(wide) == kTwoArrivals);
}

TEST_CASE("dates are read in every usual spelling") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"2023-11-16T18:17:03Z", "2023-11-16T23:47:04.5+05:30"},
      {"2023/11/16 18:17:03 -0100", "2023/11/16 19:17:04.500 UTC"},
      {"11/30/2023 11:59:59 PM", "12/1/2023 12:00:00.5 AM"},
      {"30/11/2023 23:59:59", "01/12/2023 00:00:00,5"},
      {"01.02.2024 23:59:59", "02.02.2024 00:00:00.5"},
      {"01/02/2024 10:00:00", "01/02/2024 10:00:01.5"},
      {"16-Nov-23 18:17:03", "Thursday, November 16th, 2023 6:17:04.5 pm"},
  }));
  CAPTURE(first);
  CHECK(spelled(withTimes(first, second)) == kTwoArrivals);
}

TEST_CASE("an ambiguous or broken trace gets the line and the cause") {
  const auto [file, message] = GENERATE(table<std::string, std::string>({
      {withTimes("01/02/2024 10:00:00", "02/02/2024 10:00:00"), "t:3: this date may have its day"},
      {withTimes("13/02/2024 10:00", "02/13/2024 10:00"), "t:3: this date has its day and month"},
      {withTimes("2023-02-30 10:00:00", ""),
       "t:2: cannot read \"2023-02-30 10:00:00\": there is no"},
      {withTimes("17:04.0", "17:05.5"), "only its minutes and seconds"},
      {withTimes("0", "15"), "t:2: the time 0 has no unit"},
      {withTimes("2023-11-16", "2023-11-17"), "no time of day"},
      {withTimes("10:00:00", ""), "t:3: this row has no time"},
      {"time_s,input,output\n0,4,808,10", "t:2: this row has 4 cells and the header 3"},
      {"time_s,input,output\n0,5,1\n1,-3,1", "t:3: \"-3\" is not a whole number"},
      {"time_s,input,output\n0,12.5,1", "t:2: \"12.5\" is not a whole number"},
      {"time_s,input,output\n0,12.000,1", "may be thousands or decimals"},
      {"time_s,input,output\n0,1,1\n1,\"2,1", "t:3: a quote is opened"},
      {"Export\ntime_s,input\n0,1", "t:2: there is no column for the output tokens"},
      {"time_s,input,prompt_tokens,output\n0,1,1,1", "name the same thing"},
      {"time_s,input,output\n", "there are no requests"},
      {"{\"time_s\": 0, \"input\": 1, \"output\": 1}\n{\"time_s\": 1,",
       "t:2: this line is not one"},
      {std::string("PK\3\4\0\0", 6), "save it as CSV"},
      {"", "t:1: the file is empty"},
  }));
  CAPTURE(file);
  CHECK_THROWS_WITH(parseTrace(file, "t"), hasText(message));
}

TEST_CASE("a trace may give users, models and caps") {
  const Trace trace = parseTrace(
      "time,User ID,model,input,output,Max Tokens\n"
      "2024-03-01 10:00,asha,small,5,6,400",
      "t");
  CHECK(trace.arrivals.at(0).user == "asha");
  CHECK(trace.arrivals.at(0).model == "small");
  CHECK(trace.arrivals.at(0).maxOutput == 400);
  CHECK(trace.start == Time(1'709'287'200s));
  CHECK(trace.wholeMinutes);
}

}  // namespace
}  // namespace sluice::sim
