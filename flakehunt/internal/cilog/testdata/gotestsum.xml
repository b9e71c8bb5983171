<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="10" failures="10" errors="1" time="1.018963">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="5" failures="3" time="0.006000" name="example.com/m/a" timestamp="2026-12-25T20:24:14Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/a" name="TestQ/25h_daily" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestQ/25h_daily&#xA;printed&#xA;    a_test.go:4: want rejected,&#xA;        got accepted&#xA;--- FAIL: TestQ/25h_daily (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/a" name="TestQ" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestQ&#xA;--- FAIL: TestQ (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/a" name="TestP1" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestP1&#xA;=== PAUSE TestP1&#xA;=== CONT  TestP1&#xA;    a_test.go:5: p1&#xA;--- FAIL: TestP1 (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/a" name="TestQ/ok" time="0.000000"></testcase>
		<testcase classname="example.com/m/a" name="TestOK" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="2" failures="2" time="1.010000" name="example.com/m/b" timestamp="2026-12-25T20:24:14Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">-test.shuffle 7&#xA;panic: test timed out after 1s&#xA;&#x9;running tests:&#xA;&#x9;&#x9;TestHang (1s)&#xA;&#x9;&#x9;TestHang/x (1s)&#xA;&#xA;goroutine 5 [running]:&#xA;testing.(*M).startAlarm.func1()&#xA;&#x9;testing/testing.go:2802 +0x354&#xA;created by time.goFunc&#xA;&#x9;time/sleep.go:215 +0x2d&#xA;&#xA;goroutine 1 [chan receive]:&#xA;testing.(*T).Run(0xba64e1d8008, {0x5857e9?, 0x0?}, 0x592e28)&#xA;&#x9;testing/testing.go:2109 +0x4e5&#xA;testing.runTests.func1(0xba64e1d8008)&#xA;&#x9;testing/testing.go:2585 +0x3e&#xA;testing.tRunner(0xba64e1d8008, 0xba64e18ec58)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;testing.runTests({0x586df0, 0xd}, {0x587740, 0xf}, 0xba64e1a0048, {0x6c9270, 0x1, 0x1}, {0xc2c3d21bc4db53fd, 0x3ba1e1fe, ...})&#xA;&#x9;testing/testing.go:2583 +0x505&#xA;testing.(*M).Run(0xba64e192140)&#xA;&#x9;testing/testing.go:2443 +0x6ac&#xA;main.main()&#xA;&#x9;_testmain.go:46 +0x9b&#xA;&#xA;goroutine 19 [chan receive]:&#xA;testing.(*T).Run(0xba64e1d8248, {0x584c72?, 0x4ea653?}, 0x592ed0)&#xA;&#x9;testing/testing.go:2109 +0x4e5&#xA;example.com/m/b.TestHang(0xba64e1d8248?)&#xA;&#x9;example.com/m/b/b_test.go:3 +0x26&#xA;testing.tRunner(0xba64e1d8248, 0x592e28)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 1&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;&#xA;goroutine 20 [sleep]:&#xA;time.Sleep(0x34630b8a000)&#xA;&#x9;runtime/time.go:363 +0x165&#xA;example.com/m/b.TestHang.func1(0xba64e1d8488?)&#xA;&#x9;example.com/m/b/b_test.go:3 +0x1d&#xA;testing.tRunner(0xba64e1d8488, 0x592ed0)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 19&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;FAIL&#x9;example.com/m/b&#x9;1.011s&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/b" name="TestHang" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestHang&#xA;=== RUN   TestHang/x&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/b" name="TestHang/x" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestHang/x&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="1" failures="1" time="0.006000" name="example.com/m/c" timestamp="2026-12-25T20:24:14Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/c" name="TestStray" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestStray&#xA;panic: boom&#xA;&#xA;goroutine 20 [running]:&#xA;example.com/m/c.TestStray.func1()&#xA;&#x9;example.com/m/c/c_test.go:3 +0x25&#xA;created by example.com/m/c.TestStray in goroutine 19&#xA;&#x9;example.com/m/c/c_test.go:3 +0x1a&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="example.com/m/d" timestamp="2026-12-25T20:24:14Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;example.com/m/d [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="2" failures="2" time="0.006000" name="example.com/m/e" timestamp="2026-12-25T20:24:14Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="example.com/m/e" name="TestPanic/s" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestPanic/s&#xA;--- FAIL: TestPanic/s (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="example.com/m/e" name="TestPanic" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestPanic&#xA;--- FAIL: TestPanic (0.00s)&#xA;panic: assignment to entry in nil map [recovered, repanicked]&#xA;&#xA;goroutine 8 [running]:&#xA;testing.tRunner.func1.2({0x55a8c0, 0x6c8c10})&#xA;&#x9;testing/testing.go:1974 +0x232&#xA;testing.tRunner.func1()&#xA;&#x9;testing/testing.go:1977 +0x349&#xA;panic({0x55a8c0?, 0x6c8c10?})&#xA;&#x9;runtime/panic.go:860 +0x13a&#xA;example.com/m/e.TestPanic.func1(0x9cb24f50488?)&#xA;&#x9;example.com/m/e/e_test.go:3 +0x25&#xA;testing.tRunner(0x9cb24f50488, 0x593170)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 7&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>