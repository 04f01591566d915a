<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="s.json on openai/m" tests="9" failures="1" errors="3" time="116.502">
    <testcase name="fix (sample 1)" classname="s.json on openai/m" time="4.200"></testcase>
    <testcase name="fix (sample 2)" classname="s.json on openai/m" time="3.000"></testcase>
    <testcase name="fix (sample 3)" classname="s.json on openai/m" time="0.900"></testcase>
    <testcase name="hard (sample 1)" classname="s.json on openai/m" time="95.400">
      <failure message="the grader exited 1" type="failed">want &lt;a&gt; &amp; b</failure>
    </testcase>
    <testcase name="hard (sample 2)" classname="s.json on openai/m" time="0.001">
      <error message="the provider&#xA;is down" type="error"></error>
    </testcase>
    <testcase name="hard (sample 3)" classname="s.json on openai/m" time="8.000"></testcase>
    <testcase name="cut (sample 1)" classname="s.json on openai/m" time="5.000"></testcase>
    <testcase name="cut (sample 2)" classname="s.json on openai/m" time="0.001">
      <error message="the provider&#xA;is down" type="error"></error>
    </testcase>
    <testcase name="(the eval ran to its end)" classname="s.json on openai/m" time="0.000">
      <error message="interrupted" type="incomplete"></error>
    </testcase>
  </testsuite>
</testsuites>
