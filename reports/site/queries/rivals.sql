-- One row per rival of the leaderboard's first method: how the two compare on each dataset, and by
-- SA across them. A control's own tests take the place of those among all pairs.
with tests as (
    select dataset, rival, outcome, can_differ
    from control_comparisons
    where experiment = $experiment and method = $leader
        and measure = if(dataset is null, 'sa', $measure)
    union all
    select dataset, rival, outcome, true
    from comparisons
    where experiment = $experiment and method = $leader and measure = $measure
        and $leader is distinct from $control
    union all
    select null, rival, outcome, can_differ
    from overall_comparisons
    where experiment = $experiment and method = $leader and measure = 'sa'
        and $leader is distinct from $control
)

select
    rival,
    any_value(outcome) filter (dataset is null and can_differ) as across,
    count(dataset) as datasets,
    count(dataset) filter (outcome = 'win') as wins,
    count(dataset) filter (outcome = 'loss') as losses,
from tests
group by rival
