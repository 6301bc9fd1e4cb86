-- One row per ordered pair of experiments and each dataset and contestant that they share by name:
-- how much better the method looks in the experiment than in the reference, and why.
--
-- reference: The experiment that it is set against.
-- differs_in: columns (the dataset's content), protocol, both or neither.
-- same_validation: Both use one validation scheme; otherwise no effect is told apart.
-- reference_mae: The method's MAE in the reference.
-- reference_sa: Its SA in the reference.
-- gap: sa less reference_sa.
-- columns_effect: The part of the gap that is due to the columns; null where that is unknown.
-- protocol_effect: The part that is due to the protocol.
-- via: Where both differ, the experiments with one side's columns and the other's protocol.
-- reference_optimistic: The reference's own optimistic flag.
with scores as (
    select
        experiment,
        dataset,
        method,
        digest,
        protocol,
        validation,
        mae,
        sa,
        measures.optimistic,
    from measures
    inner join datasets using (experiment, dataset)
    inner join experiments using (experiment)
    where contestant
),

-- One experiment, the first by name, speaks for each mix of columns and protocol.
mixes as (
    select
        dataset,
        method,
        validation,
        digest,
        protocol,
        min(experiment) as experiment,
        arg_min(sa, experiment) as sa,
    from scores
    where sa is not null
    group by dataset, method, validation, digest, protocol
),

pairs as (
    select
        here.experiment,
        there.experiment as reference,
        here.dataset,
        here.method,
        case
            when here.digest <> there.digest and here.protocol <> there.protocol then 'both'
            when here.digest <> there.digest then 'columns'
            when here.protocol <> there.protocol then 'protocol'
            else 'neither'
        end as differs_in,
        here.validation = there.validation as same_validation,
        here.mae,
        there.mae as reference_mae,
        here.sa,
        there.sa as reference_sa,
        here.sa - there.sa as gap,
        -- The columns' effect under each side's protocol; with both at hand, their mean.
        list_avg([columns_here.sa - there.sa, here.sa - columns_there.sa]) as bridged,
        list_sort([columns_here.experiment, columns_there.experiment]) as bridges,
        here.optimistic,
        there.optimistic as reference_optimistic,
    from scores as here
    inner join scores as there
        on here.dataset = there.dataset
        and here.method = there.method
        and here.experiment <> there.experiment
    left join mixes as columns_here
        on columns_here.dataset = here.dataset
        and columns_here.method = here.method
        and columns_here.validation = here.validation
        and columns_here.digest = here.digest
        and columns_here.protocol = there.protocol
    left join mixes as columns_there
        on columns_there.dataset = here.dataset
        and columns_there.method = here.method
        and columns_there.validation = here.validation
        and columns_there.digest = there.digest
        and columns_there.protocol = here.protocol
)

select
    experiment,
    reference,
    dataset,
    method,
    differs_in,
    same_validation,
    mae,
    reference_mae,
    sa,
    reference_sa,
    gap,
    case
        when not same_validation then null
        when differs_in = 'columns' then gap
        when differs_in = 'protocol' then 0
        when differs_in = 'both' then bridged
    end as columns_effect,
    gap - columns_effect as protocol_effect,
    case
        when same_validation and differs_in = 'both'
            then nullif(concat_ws(', ', bridges[1], bridges[2]), '')
    end as via,
    optimistic,
    reference_optimistic,
from pairs
