import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance


def test_generated_requests_get_no_server_error_and_replies_fit_the_schema(keyed, long_table):
    api = schemathesis.openapi.from_url(f"{keyed.url}/openapi.json")
    checks = [not_a_server_error, response_schema_conformance]
    statuses = set()
    for operation in api.get_all_operations():

        @given(operation.ok().as_strategy())
        @settings(max_examples=12, suppress_health_check=list(HealthCheck))
        def send(case):
            key = {"Authorization": f"Bearer {keyed.key}"}
            statuses.add(case.call_and_validate(headers=key, checks=checks).status_code)

        send()
    assert {200, 404, 422} <= statuses
