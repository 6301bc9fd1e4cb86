-- Formulas that several views share. They run on the reader's DuckDB, so each guards against the
-- inputs on which 1.4 and 2.0 disagree. A table macro that a view reads has no WITH clause, which
-- DuckDB 1.4.0 and 1.4.1 lose from a stored macro; its steps are macros of their own.

create or replace macro tenth_digit_scale(x) as pow(10, 9 - floor(log10(abs(x))));

-- Ten significant digits, so that floating-point noise never decides a comparison.
create or replace macro significant(x) as case
    when abs(x) between 1e-290 and 1e290
        then round(x * tenth_digit_scale(x)) / tenth_digit_scale(x)
    else x
end;

-- A small error has the noise of the two large numbers that it lies between, so it keeps only the
-- digits up to the eleventh of its scale.
create or replace macro beyond_noise(x, scale) as case
    when abs(x) < scale / 1000 and scale between 1e-290 and 1e290
        then round(x * 10 * tenth_digit_scale(scale)) / (10 * tenth_digit_scale(scale))
    else x
end;

-- Unlike avg, favg gives the same bits in any row order; DuckDB 1.4's cannot add infinities.
create or replace macro mean_of(x) as case when isnan(favg(x)) then avg(x) else favg(x) end;

-- The same at half the cost, for values that are never negative.
create or replace macro mean_error(x) as case when isnan(favg(x)) then 'inf' else favg(x) end;

create or replace macro absolute_error(actual, predicted) as abs(actual - predicted);

create or replace macro variance_of(x) as
    greatest(favg(x * x) - favg(x) * favg(x), 0) * count(x) / nullif(count(x) - 1, 0);

create or replace macro log_residual(actual, predicted) as
    ln(actual) - ln(case when predicted > 0 then predicted end);

create or replace macro accuracy(mae, guessing_mae) as 1 - mae / nullif(guessing_mae, 0);

-- What is ranked: lower is better, and a value that is missing or not finite comes last.
create or replace macro standing_of(x, better) as case
    when not coalesce(isfinite(x), false) then 'inf'::double
    else significant(case when better = 'higher' then 0 - x else x end)
end;

-- Stand-ins for the Python functions, so that a plain client explains itself.
create or replace macro wilcoxon(x, y) as
    error('wilcoxon() needs Python: use "effortdb sql", or the view comparisons')::double;

create or replace macro scott_knott(lists) as
    error('scott_knott() needs Python: use "effortdb sql", or the view scott_knott')::integer[];

create or replace macro paired_tests(lists, rivals, test, correction, alpha) as
    error('paired_tests() needs Python: use "effortdb sql"')::struct(
        p_value double, adjusted_p double, least_p double, worse tinyint,
        a12 double, a12_low double, a12_high double
    )[];

-- Who won. `worse` is 1 if the test's ranks favour the rival, and -1 if they favour the method.
-- They must agree with the measure, unless the direction is measure, which is COMBA's rule.
create or replace macro outcome_of(p_value, alpha, worse, standing, rival_standing, direction)
as case
    when p_value >= alpha then 'tie'
    when standing < rival_standing and (worse < 0 or direction = 'measure') then 'win'
    when standing > rival_standing and (worse > 0 or direction = 'measure') then 'loss'
    else 'tie'
end;

-- The same across datasets, on the measure's mean. Here the ranks always count.
create or replace macro overall_outcome_of(p_value, alpha, worse, mean, rival_mean, direction)
as case
    when direction = 'measure' then outcome_of(p_value, alpha, worse, worse, 0, 'agree')
    else outcome_of(p_value, alpha, worse, mean, rival_mean, 'agree')
end;

-- The tests of a control, and those across datasets, are always corrected.
create or replace macro strict_correction(correction) as
    case when correction = 'bh' then 'bh' else 'holm' end;

create or replace macro magnitude_of(cliffs_delta) as case
    when abs(cliffs_delta) < 0.147 then 'negligible'
    when abs(cliffs_delta) < 0.33 then 'small'
    when abs(cliffs_delta) < 0.474 then 'medium'
    else 'large'
end;

-- A null list leaves everything in.
create or replace macro is_among(name, names) as
    names is null or list_contains(names::varchar[], name);

-- One row per experiment: it is optimistic as a whole if any of its datasets is.
create or replace macro experiment_flags() as table
select experiment, bool_or(optimistic) as optimistic,
from datasets
group by experiment;
