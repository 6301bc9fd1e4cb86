-- A few estimates on which to try a custom measure.
create table estimates as
select
    'e' as experiment,
    'd' as dataset,
    'm' as method,
    1 as repeat,
    unnest([1, 2, 3]) as project,
    unnest([1, 2, 3]) as fold,
    unnest([100, 250, 40]::double[]) as actual,
    unnest([120, 250, -5]::double[]) as predicted,
    null::varchar as label,
    false as optimistic;
