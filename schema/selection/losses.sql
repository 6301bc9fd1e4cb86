-- One row per problem and candidate: where it stands under one measure.
with measured as (
    select
        dataset,
        method,
        (
            {expression}
        )::double as value,
    from errors
    cross join (select strict_pred from experiments)
    group by dataset, method
)

select dataset, method, standing_of(value, $better) as loss,
from measured
