-- One row per candidate: its contest with the rival under MAE, by the rule of comparisons.
with entries as (
    select method, list(ae order by project) as errors, significant(mean_error(ae)) as standing,
    from project_errors
    group by method
),

tested as materialized (
    select
        own.method,
        own.standing,
        rival.standing as rival_standing,
        paired_tests([own.errors], [rival.errors], test, correction, alpha)[1] as found,
    from entries as own
    inner join entries as rival on rival.method = $rival
    cross join experiments
)

select
    found.p_value,
    outcome_of(found.p_value, alpha, found.worse, standing, rival_standing, direction) as outcome,
from tested
cross join experiments
order by method
